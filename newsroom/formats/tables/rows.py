"""The apostrophe that keeps Excel from running a CSV cell as a formula or rounding it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # not trimmed; empty ones at the end are left off
    problem: str = ""  # if set, the row could not be read and has no cells
    width: int = field(init=False)  # with the empty ones

    def __post_init__(self) -> None:
        object.__setattr__(self, "width", len(self.cells))
        while self.cells and not self.cells[-1].strip():
            self.cells.pop()

    def __bool__(self) -> bool:
        return bool(self.cells or self.problem)

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str  # empty for CSV and TSV
    rows: Iterator[Row]


# Japanese Excel takes full-width signs too. It shortens numbers from 12 digits on, and drops
# leading zeros. A cell that looks guarded already is guarded again, so that reading is exact.
_AT_RISK = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠]|(?:\d{12,}|0\d+|\d+[eE]\d+)\Z)")


def guard(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell
