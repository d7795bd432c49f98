"""Reading phrases from pasted text or a file, and exporting them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from typing import IO, Self

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from newsroom.formats.tables import Row, table_chunks
from newsroom.formats.tables.delimited import delimited_rows
from newsroom.formats.tables.rows import Sheet
from newsroom.formats.tables.workbook import is_workbook, open_sheets
from newsroom.formats.times import read_time
from newsroom.formats.unpacking import TextReader, line_problem, unpack
from newsroom.rules.adding import check_count
from newsroom.rules.models import LISTS, Phrase
from newsroom.rules.phrase_text import split_phrases

CODE_FENCE = "```"  # around a list that was copied from a chat
HEADER_WITHIN = 6  # rows; a title or a note may stand above it
# What people call a list, besides its code and its name on the page.
LIST_NAMES = {
    "tv": "テレビ 番組 TV番組 ドラマ テレビドラマ 朝ドラ バラエティ バラエティー drama",
    "virtual": "アニメ 映画 ゲーム 漫画 マンガ anime film movie game manga",
    "idiom": "慣用表現 比喩 ことわざ",
}
_WORKS = f"作品 {LIST_NAMES['tv']} テレビ番組 {LIST_NAMES['virtual']}".split()
COLUMNS = {
    "text": "text phrase phrases title titles word words フレーズ 語句 単語 テキスト タイトル "
    "慣用句 題名 "
    + " ".join(f"{work}名 {work}タイトル" for work in _WORKS)
    + " hashtag hashtags ハッシュタグ keyword keywords キーワード",
    "list": "list kind type リスト 種類 種別 分類",
    "expires": "expires expiresat expiry 期限 有効期限 期限日 失効日",
}
_COLUMN_NAMED = {
    name.lower(): column for column, names in COLUMNS.items() for name in names.split()
}
_REMARK = re.compile(r"\([^()]*\)\s*$")  # as in タイトル(必須)
_BULLET = re.compile(r"^(?:[・•●■◆]|[-*]\s|\d{1,3}[.)]\s)\s*(?=\w|[#＃『「*])")
# A time of day, or a number that holds one: Excel's with a fraction, or 203001310500.
_TIME_OF_DAY = re.compile(r"\d\s*(?:[:：時]|[ap]m)|\dT\d|\d{5}\.\d|\d{10}", re.IGNORECASE)


@dataclass(frozen=True)
class _PhraseTable:
    sheet: str
    top: list[Row]  # the rows above the header; or the first few, if there is none
    header: Row | None
    rows: Iterator[Row]  # the rest

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        rows = (row for row in sheet.rows if not row.cell(0).startswith(CODE_FENCE))
        top: list[Row] = []
        for row in islice(rows, HEADER_WITHIN):
            if "text" in _columns(row):
                return cls(sheet.name, top, row, rows)
            top.append(row)
        return cls(sheet.name, top, None, rows)


@dataclass
class PhraseReader:
    """Collects unsaved phrases. `kind` and `expires_at` are the defaults for each row."""

    kind: str
    expires_at: datetime | None = None
    always: bool = False
    phrases: list[Phrase] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # each skipped row, and why

    def read_lines(self, lines: Iterable[str]) -> None:
        """One phrase a line. `# ` opens a comment."""
        for number, line in enumerate(lines, 1):
            self._read_unnamed(Row(number, line.strip().split("\t"), line_problem(line)), self.kind)

    def read_file(self, file: IO[bytes], name: str) -> None:
        """A list or a table. Raises `UnreadableFile`, or `ValidationError` if it is too long."""
        content = unpack(file)
        if is_workbook(content):
            with open_sheets(file, content) as sheets:
                return self._read_workbook(sheets)
        table = _PhraseTable.of(Sheet("", delimited_rows(TextReader(content))))
        if table.header or not name.lower().endswith(".txt"):
            return self._read_table(table, self.kind)
        file.seek(0)  # a comma or a quote is part of the phrase
        return self.read_lines(TextReader(unpack(file)).lines())

    def _read_workbook(self, sheets: Iterable[Sheet]) -> None:
        tables = [table for table in map(_PhraseTable.of, sheets) if table.header or table.top]
        kinds = _kinds_by_name() if len(tables) > 1 else {}
        has_headers = any(table.header for table in tables)
        for table in tables:
            kind = kinds.get(name_key(table.sheet))
            if has_headers and not table.header and not kind:  # probably notes
                self._skip(
                    table.top[0],
                    _("This sheet has no header “text”, and is not read."),
                    table.sheet,
                )
            else:
                self._read_table(table, kind or self.kind)

    def _read_table(self, table: _PhraseTable, kind: str) -> None:
        if not (header := table.header):
            for row in chain(table.top, table.rows):
                self._read_unnamed(row, kind, table.sheet)
            return
        for row in table.top:
            self._skip(row, _("It stands above the header."), table.sheet)
        columns, kinds = _columns(header), _kinds_by_name()
        if [*map(_column_named, header.cells)].count("text") > 1:
            cause = _("Several columns may hold phrases, and only “%s” is read.")
            self._skip(header, cause % header.cell(columns["text"]), table.sheet)
        for row in table.rows:
            cells = {column: row.cell(at).strip() for column, at in columns.items()}
            its_kind = kinds.get(name_key(cells["list"])) if cells.get("list") else kind
            expires_at = read_expiry(cells["expires"]) if cells.get("expires") else self.expires_at
            if row.cells == header.cells:
                continue  # two files joined
            if row.problem or not cells["text"]:
                self._skip(row, _("It has no text."), table.sheet)
            elif len(row.cells) > len(header.cells):
                self._skip(row, _("It has more cells than the header."), table.sheet)
            elif not its_kind:
                self._skip(row, _("Its list is none of %s.") % ", ".join(LISTS), table.sheet)
            elif cells.get("expires") and not expires_at:
                self._skip(
                    row, _("Its expiry is unclear. Write it as 2030-01-31 05:00."), table.sheet
                )
            else:
                self._add(cells["text"], its_kind, expires_at)

    def _read_unnamed(self, row: Row, kind: str, sheet: str = "") -> None:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        if row.problem or len(cells) > 1:
            self._skip(
                row, _("It has several cells, and no header “text” says which to take."), sheet
            )
        elif cells and cells[0].split()[0] != "#" and not cells[0].startswith(CODE_FENCE):
            self._add(_BULLET.sub("", cells[0]), kind, self.expires_at)

    def _add(self, cell: str, kind: str, expires_at: datetime | None) -> None:
        for text in split_phrases(cell):
            self.phrases.append(
                Phrase(kind=kind, text=text, expires_at=expires_at, always=self.always)
            )
            check_count(len(self.phrases) + len(self.skipped))

    def _skip(self, row: Row, cause: str, sheet: str) -> None:
        where = _("Row %(number)d: %(cells)s") % {
            "number": row.number,
            "cells": " | ".join(row.cells),
        }
        self.skipped.append((f"{sheet} · {where}" if sheet else where, row.problem or cause))
        check_count(len(self.phrases) + len(self.skipped))


def read_expiry(written: str) -> datetime | None:
    """A date alone means the end of that day."""
    time = read_time(written)
    if not time or _TIME_OF_DAY.search(written):
        return time
    return timezone.localtime(time).replace(hour=23, minute=59, second=59)


def export_chunks(phrases: QuerySet[Phrase], format: str) -> Iterator[bytes]:
    rows = phrases.order_by("kind", "id").values_list("text", "kind", "expires_at")
    return table_chunks(format, list(COLUMNS), rows.iterator())


def name_key(name: str) -> str:
    """The same for names that differ only in width, case or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).lower()))


def _column_named(cell: str) -> str | None:
    return _COLUMN_NAMED.get(name_key(_REMARK.sub("", unicodedata.normalize("NFKC", cell))))


def _columns(row: Row) -> dict[str, int]:
    """The index of each known column; the first, if two match."""
    named = [(_column_named(cell), at) for at, cell in enumerate(row.cells)]
    return {column: at for column, at in reversed(named) if column}


def _kinds_by_name() -> dict[str, str]:
    """A list goes by its code, by `LIST_NAMES`, or by its name in any language of the desk."""
    kinds = {kind: kind for kind in LISTS}
    kinds |= {name_key(name): kind for kind, names in LIST_NAMES.items() for name in names.split()}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            kinds |= {name_key(str(name)): kind for kind, name in LISTS.items()}
    return kinds
