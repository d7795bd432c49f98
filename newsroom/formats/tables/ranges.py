"""A sheet's merged cells and hyperlinks, which a workbook keeps apart from its rows."""

import re
from collections import defaultdict

from newsroom.formats.budget import spend
from newsroom.formats.tables.rows import MAX_COLUMNS, Row

MAX_MERGED_AT_ONCE = 100  # columns

_RANGE = re.compile(r"([A-Z]{1,3})(\d{1,7})(?::[A-Z]{1,3}(\d{1,7}))?")


class CellRanges:
    def __init__(self) -> None:
        self._links: defaultdict[int, dict[int, str]] = defaultdict(dict)  # by row and column
        self._last_rows: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by first cell
        self._running: dict[int, tuple[int, str]] = {}  # by column: the last row, and the value

    def add_link(self, reference: str, target: str) -> None:
        if found := _parse(reference):
            column, first, _last = found
            self._links[first][column] = target

    def add_merged(self, reference: str) -> None:
        if (found := _parse(reference)) and found[2] > found[1]:
            column, first, last = found
            self._last_rows[first][column] = last

    def completed(self, row: Row) -> Row:
        """With its links, and the value of each merged cell above. Give it the rows in order."""
        if not (self._links or self._last_rows or self._running):
            return row
        self._running = {i: each for i, each in self._running.items() if each[0] >= row.number}
        cells = list(row.cells)
        for column, (_last, value) in self._running.items():
            spend(len(value))
            cells += [""] * (column + 1 - len(cells))
            cells[column] = cells[column] or value
        for column, last in self._last_rows.pop(row.number, {}).items():
            if row.cell(column) and len(self._running) < MAX_MERGED_AT_ONCE:
                self._running[column] = last, row.cell(column)
        return Row(row.number, cells, links=row.links | self._links.pop(row.number, {}))


def _parse(reference: str) -> tuple[int, int, int] | None:
    """The index of its first column, and the numbers of its first and last rows."""
    from openpyxl.utils import column_index_from_string  # slow to import

    if not (found := _RANGE.fullmatch(reference)):
        return None
    column = column_index_from_string(found[1]) - 1
    return (column, int(found[2]), int(found[3] or found[2])) if column < MAX_COLUMNS else None
