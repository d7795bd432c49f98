"""What people leave out of a sheet because it stands above: dates, and cells marked 〃."""

import re
import unicodedata
from datetime import date

from newsroom.formats.messages import Translatable as _
from newsroom.formats.times import MAX_LENGTH, read_day
from newsroom.posts.links import read_link

_DITTO = re.compile(r"""\s*(?:〃|″|同上|同日|仝|々|↑|同|["”]|'')(?![^\s\d０-９])\s*""")
_CLOCK = re.compile(r"(?:午前|午後|[AP]M|翌|朝|夜)? ?\d\d?(?::\d\d|時)|正午")
_YEAR = r"(?:20\d\d|(?:令和|平成|\bR)(?:元|\d\d?))"
_DATE_IN_TITLE = re.compile(rf"{_YEAR}[年/.-]\d\d?[月/.-]\d\d?|(?<!\d)20\d{{6}}(?!\d)")
_MONTH_IN_TITLE = re.compile(rf"({_YEAR})(?:[年/.-](\d\d?)(?!\d)|年(?!度))")
_WITHOUT_YEAR = re.compile(r"(?:(\d\d?)[月/]|(?=\d\d?日))(\d\d?)日?(?![\d/])")
_DATE_PARTS = ("year", "month", "day")


class RowsAbove:
    def __init__(self, sheet: str, *, dates_run_on: bool) -> None:
        """With `dates_run_on`, a row without any time has that of the row above."""
        self._dates_run_on = dates_run_on
        self._above: dict[str, str] = {}
        self._day: date | None = None
        self._year = self._month = 0  # as a title states them
        self.see_title(sheet)

    def see_title(self, title: str) -> None:
        """It may date rows that have only a time of day, or no year."""
        title = unicodedata.normalize("NFKC", title[:200])
        if found := _DATE_IN_TITLE.search(title):
            self._day = read_day(found[0])
        if (found := _MONTH_IN_TITLE.search(title)) and (first := read_day(f"{found[1]}/1/1")):
            self._year, self._month = first.year, int(found[2] or 0)

    def is_heading(self, cells: list[str]) -> bool:
        """Whether the row holds only a date, which is then that of the rows below."""
        filled = [cell for cell in cells if cell.strip()]
        if (
            len(filled) == 1
            and ":" not in filled[0]
            and (day := read_day(filled[0].strip("■●【】 ")))
        ):
            self._day, self._above["created_at"] = day, str(day)
            return True
        return False

    def fill(self, fields: dict[str, str]) -> str:
        """Complete the row in place. Returns a note if its time is a guess."""
        for key, cell in fields.items():
            ditto = cell.strip() == "〃" if key == "text" else _DITTO.fullmatch(cell)
            if ditto:
                above = self._above.get(key, "")
                # Under one link, another text is a follow-up, and must not pass for that post.
                fields[key] = "" if key == "url" and read_link(above.strip()) else above
        if all(key in fields for key in _DATE_PARTS):
            self._join_parts(fields)
        note = self._fill_date(fields) if "created_at" in fields else ""
        self._above = dict(fields)
        return note

    def _join_parts(self, fields: dict[str, str]) -> None:
        """Columns headed 年, 月 and 日, and perhaps 時 and 分."""
        for key in _DATE_PARTS:
            fields[key] = fields[key].strip(" 年月日") or self._above.get(key, "")
        hour, minute = (fields.get(key, "").strip(" 時分") for key in ("hour", "minute"))
        written = fields.get("created_at", "").strip()  # a lone 時刻 is taken for this
        day = read_day("/".join(fields[key] for key in _DATE_PARTS))
        if day and (not written or _is_clock(written)):
            fields["created_at"] = str(day)
            fields.setdefault("clock", written or (hour and f"{hour}:{minute:0>2}"))

    def _with_year(self, written: str) -> str:
        """From the title. December in a sheet of January is the year before."""
        text = unicodedata.normalize("NFKC", written[:MAX_LENGTH])
        found = _WITHOUT_YEAR.match(text) if self._year else None
        if not (found and (month := int(found[1] or self._month))):
            return written
        year = self._year + round(((self._month or month) - month) / 12)
        return f"{year}/{month}/{found[2]} {text[found.end() :]}".strip()

    def _fill_date(self, fields: dict[str, str]) -> str:
        written = fields["created_at"] = self._with_year(fields["created_at"].strip())
        if ditto := _DITTO.match(written):
            written = written[ditto.end() :]
        if _is_clock(written) and self._day and not read_day(written):
            fields["created_at"] = f"{self._day} {written}"
        elif written:
            self._day = read_day(written)
        elif self._day and fields.get("clock", "").strip():
            fields["created_at"] = str(self._day)
        elif self._day and self._dates_run_on:
            fields["created_at"] = self._above.get("created_at") or str(self._day)
            fields["clock"] = self._above.get("clock", "")
            return _("has no time, so it takes that of the row above")
        return ""


def _is_clock(written: str) -> bool:
    return bool(_CLOCK.match(unicodedata.normalize("NFKC", written[:20])))
