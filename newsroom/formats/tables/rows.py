"""Rows and sheets, and the apostrophe that stops Excel from running or rounding a CSV cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

MAX_COLUMNS = 2**14  # Excel's own limit
SAMPLE_ROWS = 50
SAMPLE_SIZE = 2**18  # see `Row.size`


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # not trimmed; empty ones at the end are left off
    problem: str = ""  # if set, the row could not be read and has no cells
    links: dict[int, str] = field(default_factory=dict)  # where cells lead, by their index
    width: int = field(init=False)  # with the empty ones

    def __post_init__(self) -> None:
        object.__setattr__(self, "width", len(self.cells))
        while self.cells and not self.cells[-1].strip():
            self.cells.pop()

    def __bool__(self) -> bool:
        return bool(self.cells or self.problem)

    @property
    def size(self) -> int:
        """Its characters, and one for each cell."""
        return sum(map(len, self.cells)) + self.width

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str  # empty for CSV and TSV
    rows: Iterator[Row]


def sample_rows(rows: Iterable[Row]) -> list[Row]:
    """The first rows, which show a table's layout. Fewer if they are very large."""
    sample, size = [], 0
    for row in rows:
        sample.append(row)
        if (size := size + row.size) > SAMPLE_SIZE or len(sample) == SAMPLE_ROWS:
            break
    return sample


# Japanese Excel takes full-width signs too. It shortens numbers from 12 digits on, and drops
# leading zeros. A cell that looks escaped already is escaped again, so that reading is exact.
_AT_RISK = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠]|(?:\d{12,}|0\d+|\d+[eE]\d+)\Z)")


def escape_cell(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell
