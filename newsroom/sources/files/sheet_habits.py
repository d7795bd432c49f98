"""What people leave out of a sheet because it stands above: dates, and cells marked 〃."""

import re
import unicodedata
from datetime import date

from newsroom.formats.messages import Translatable as _
from newsroom.formats.times import read_day

_DITTO = re.compile(r"""\s*(?:〃|″|同上|同日|仝|々|↑|同|["”]|'')(?![^\s\d０-９])\s*""")
_CLOCK = re.compile(r"(?:午前|午後|[AP]M|翌|朝|夜)? ?\d\d?(?::\d\d|時)|正午")
_DATE_IN_TITLE = re.compile(r"(?:20\d\d|令和(?:元|\d\d?))[年/.-]\d\d?[月/.-]\d\d?")


class RowsAbove:
    def __init__(self, sheet: str, *, dates_run_on: bool) -> None:
        """With `dates_run_on`, a row without any time has that of the row above."""
        self._dates_run_on = dates_run_on
        self._above: dict[str, str] = {}
        self._day: date | None = None
        self.see_title(sheet)

    def see_title(self, title: str) -> None:
        """It may date rows that have only a time of day."""
        if found := _DATE_IN_TITLE.search(unicodedata.normalize("NFKC", title[:200])):
            self._day = read_day(found[0])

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
                fields[key] = self._above.get(key, "")
        note = self._fill_date(fields) if "created_at" in fields else ""
        self._above = dict(fields)
        return note

    def _fill_date(self, fields: dict[str, str]) -> str:
        written = fields["created_at"].strip()
        if ditto := _DITTO.match(written):
            written = written[ditto.end() :]
        is_clock = _CLOCK.match(unicodedata.normalize("NFKC", written[:20]))
        if is_clock and self._day and not read_day(written):
            fields["created_at"] = f"{self._day} {written}"
        elif written:
            self._day = read_day(written)
        elif self._day and fields.get("clock", "").strip():
            fields["created_at"] = str(self._day)
        elif self._day and self._dates_run_on:
            fields["created_at"] = self._above.get("created_at") or str(self._day)
            return _("has no time, so it takes that of the row above")
        return ""
