"""Reading phrases from pasted text or a file, and exporting them."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import IO

from django.conf import settings
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from newsroom.formats.tables import Row, read_rows, table_chunks
from newsroom.formats.times import read_time
from newsroom.formats.unpacking import TextReader, line_problem, unpack
from newsroom.rules.adding import MAX_PHRASES, check_count
from newsroom.rules.models import LISTS, Phrase

CODE_FENCE = "```"  # around a list that was copied from a chat
HEADER_WITHIN = 6  # rows; a title or a note may stand above it
COLUMNS = {
    "text": "text phrase phrases title titles word words フレーズ 語句 単語 テキスト タイトル"
    " 作品名 番組名 慣用句",
    "list": "list kind type リスト 種類 種別 分類",
    "expires": "expires expiresat expiry 期限 有効期限",
}
_COLUMN_NAMED = {name: column for column, names in COLUMNS.items() for name in names.split()}


@dataclass
class PhraseReader:
    """Collects unsaved phrases. `kind` and `expires_at` are the defaults for each row."""

    kind: str
    expires_at: datetime | None = None
    always: bool = False
    phrases: list[Phrase] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # each skipped row, and why

    def read_lines(self, lines: Iterable[str]) -> None:
        """One phrase a line. A hashtag loses its sign, and `# ` opens a comment."""
        for number, line in enumerate(lines, 1):
            self._read_unnamed(Row(number, line.strip().split("\t"), line_problem(line)))

    def read_file(self, file: IO[bytes], name: str) -> None:
        """A list or a table. Raises `UnreadableFile`, or `ValidationError` if it is too long."""
        unfenced = (row for row in read_rows(file) if not row.cell(0).startswith(CODE_FENCE))
        rows = list(islice(unfenced, MAX_PHRASES + HEADER_WITHIN + 1))
        for at, row in enumerate(rows[:HEADER_WITHIN]):
            if "text" in _columns(row):
                for above in rows[:at]:
                    self._skip(above, _("It stands above the header."))
                return self._read_table(row, rows[at + 1 :])
        if name.lower().endswith(".txt"):  # where a comma or a quote is part of the phrase
            file.seek(0)
            return self.read_lines(TextReader(unpack(file)).lines())
        for row in rows:
            self._read_unnamed(row)
        return None

    def _read_unnamed(self, row: Row) -> None:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        if row.problem or len(cells) > 1:
            self._skip(row, _("It has several cells, and no header “text” says which to take."))
        elif cells and cells[0].split()[0] != "#" and not cells[0].startswith(CODE_FENCE):
            self._add(cells[0].lstrip("#＃"), self.kind, self.expires_at)

    def _read_table(self, header: Row, rows: Iterable[Row]) -> None:
        columns, kinds = _columns(header), _kinds_by_name()
        for row in rows:
            cells = {column: row.cell(at).strip() for column, at in columns.items()}
            kind = kinds.get(_key(cells["list"])) if cells.get("list") else self.kind
            expires_at = read_time(cells["expires"]) if cells.get("expires") else self.expires_at
            if row.cells == header.cells:
                continue  # two files joined
            if row.problem or not cells["text"]:
                self._skip(row, _("It has no text."))
            elif len(row.cells) > len(header.cells):
                self._skip(row, _("It has more cells than the header."))
            elif not kind:
                self._skip(row, _("Its list is none of %s.") % ", ".join(LISTS))
            elif cells.get("expires") and not expires_at:
                self._skip(row, _("Its expiry is unclear. Write it as 2030-01-31 05:00."))
            else:
                self._add(cells["text"], kind, expires_at)

    def _add(self, text: str, kind: str, expires_at: datetime | None) -> None:
        self.phrases.append(Phrase(kind=kind, text=text, expires_at=expires_at, always=self.always))
        check_count(len(self.phrases) + len(self.skipped))

    def _skip(self, row: Row, cause: str) -> None:
        where = _("Row %(number)d: %(cells)s") % {
            "number": row.number,
            "cells": " | ".join(row.cells),
        }
        self.skipped.append((where, row.problem or cause))
        check_count(len(self.phrases) + len(self.skipped))


def export_chunks(phrases: QuerySet[Phrase], format: str) -> Iterator[bytes]:
    rows = phrases.order_by("kind", "id").values_list("text", "kind", "expires_at")
    return table_chunks(format, list(COLUMNS), rows.iterator())


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).lower()))


def _columns(row: Row) -> dict[str, int]:
    """The index of each known column; the first, if two match."""
    named = [(_COLUMN_NAMED.get(_key(cell)), at) for at, cell in enumerate(row.cells)]
    return {column: at for column, at in reversed(named) if column}


def _kinds_by_name() -> dict[str, str]:
    """A list goes by its code, or by its name in any language of the desk."""
    kinds = {kind: kind for kind in LISTS}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            kinds |= {_key(str(name)): kind for kind, name in LISTS.items()}
    return kinds
