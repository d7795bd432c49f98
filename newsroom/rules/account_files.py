"""Reading watched accounts from pasted text or a file, and exporting them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from newsroom.formats.tables import Row, table_chunks
from newsroom.formats.tables.delimited import delimited_rows
from newsroom.formats.tables.workbook import is_workbook, open_sheets
from newsroom.formats.unpacking import TextReader, unpack
from newsroom.rules.models import Mark, WatchedAccount
from newsroom.rules.phrase_files import HEADER_WITHIN, name_key

MAX_ROWS = 10_000
# Where a header has several names of one column, the earlier here counts.
COLUMNS = {
    "handle": "handle screenname username author ハンドル スクリーンネーム ユーザー名 アカウントid"
    " ユーザーid account アカウント url link リンク id アカウント名",
    "mark": "mark kind type category 区分 種別 種類 分類",
    "name": "name displayname 名前 名称 表示名 機関名 組織名 媒体名",
    "network": "network service sns ネットワーク サービス",
}
MARKS = {
    Mark.OFFICIAL: "official 公式 公的 公的機関 官公庁 行政 自治体",
    Mark.OUTLET: "outlet newsoutlet news media 報道 報道機関 メディア ニュース",
    Mark.LOCAL: "local trustedlocal trusted 地元 住民 地元住民 信頼できる住民",
}
_MARK_NAMED = {name: mark.value for mark, names in MARKS.items() for name in names.split()}


@dataclass
class AccountReader:
    """Collects cleaned, unsaved accounts. `mark` and `network` are the defaults for each row."""

    mark: str
    network: str = ""
    accounts: list[WatchedAccount] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # each skipped row, and why

    def read_lines(self, lines: Iterable[str]) -> None:
        self._read(Row(number, line.split("\t")) for number, line in enumerate(lines, 1))

    def read_file(self, file: IO[bytes]) -> None:
        """Raises `UnreadableFile`, or `ValidationError` if it is too long."""
        if not is_workbook(content := unpack(file)):
            return self._read(delimited_rows(TextReader(content)))
        with open_sheets(file, content) as sheets:
            for sheet in sheets:
                self._read(sheet.rows)
        return None

    def _read(self, rows: Iterable[Row]) -> None:
        rows = (row for row in rows if row and not row.cell(0).startswith("#"))
        top = list(islice(rows, HEADER_WITHIN))
        header = next((row for row in top if "handle" in _columns(row)), None)
        columns = _columns(header) if header else {}
        for row in chain(top, rows):
            if len(self.accounts) + len(self.skipped) >= MAX_ROWS:
                raise ValidationError(_("Add at most %s accounts at a time.") % f"{MAX_ROWS:,}")
            if not header:
                self._add(row, _guess_columns(row))
            elif row.number < header.number:
                self._skip(row, _("It stands above the header."))
            elif row.cells != header.cells:
                self._add(row, {name: row.cell(at).strip() for name, at in columns.items()})

    def _add(self, row: Row, cells: dict[str, str]) -> None:
        mark = _MARK_NAMED.get(name_key(cells.get("mark") or self.mark))
        account = WatchedAccount(
            author=cells.get("handle", ""),
            network=cells.get("network") or self.network,
            mark=mark or "",
            name=cells.get("name", ""),
        )
        if row.problem or not mark:
            cause = _("Its mark is none of %s.") % ", ".join(Mark.values)
            return self._skip(row, row.problem or cause)
        try:
            account.clean()
            account.clean_fields()
        except ValidationError as error:
            return self._skip(row, error.messages[0])
        return self.accounts.append(account)

    def _skip(self, row: Row, cause: str) -> None:
        shown = {"number": row.number, "cells": " | ".join(row.cells)[:100]}
        self.skipped.append(f"{_('Row %(number)d: %(cells)s') % shown} — {cause}")


def _columns(row: Row) -> dict[str, int]:
    cells = [name_key(cell[:100]) if cell[:1] not in "@＠" else "" for cell in row.cells]
    return {
        column: cells.index(name)
        for column, names in COLUMNS.items()
        for name in reversed(names.split())
        if name in cells
    }


def _guess_columns(row: Row) -> dict[str, str]:
    """Without a header: a mark by its word, the handle by its look, and a name from the rest."""
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    marks = [cell for cell in cells if name_key(cell[:100]) in _MARK_NAMED and cell[0] != "@"]
    handle, *others = sorted(
        [cell for cell in cells if cell not in marks] or [""],
        key=lambda cell: (not cell.startswith(("@", "＠", "http")), not cell.isascii()),
    )
    return {"handle": handle, "mark": "".join(marks[:1]), "name": "".join(others[:1])}


def export_chunks(accounts: QuerySet[WatchedAccount], format: str) -> Iterator[bytes]:
    rows = accounts.order_by("mark", "id").values_list("author", "mark", "name", "network")
    return table_chunks(format, list(COLUMNS), rows.iterator())
