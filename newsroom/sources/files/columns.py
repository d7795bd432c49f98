"""Finding a table's header, and which column holds what."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from newsroom.formats.messages import Translatable as _
from newsroom.formats.tables import Row, UnreadableFile
from newsroom.sources.files.entries import Layout
from newsroom.sources.files.fields import KNOWN_NAMES, ONLY_HEADINGS, normalise_name, recognised

MAX_TITLE_ROWS = 20


@dataclass(frozen=True, slots=True)
class Header:
    row: Row | None  # None if the table has none
    names: list[str]
    columns: dict[str, int]  # by the key of a post, from 0
    examples: list[str]  # a cell of each column

    def name(self, index: int) -> str:
        return self.names[index] if index < len(self.names) else ""


class UnclearColumns(UnreadableFile):
    def __init__(self, header: Header) -> None:
        message = _("Cannot tell which column holds the text: {names}. Name one “text” or “本文”.")
        super().__init__(message.format(names=_listed(header.names)))
        self.header = header


def find_header(rows: Sequence[Row], layout: Layout) -> Header:
    """`rows` are the table's first. Columns that `layout` chooses are not applied yet."""
    header = None if layout.no_header else _named_header(rows, layout) or _widest(rows)
    below = [row for row in rows if not header or row.number > header.number]
    width = max(len(row.cells) for row in rows)
    names = [header.cell(index).strip() if header else "" for index in range(width)]
    examples = [
        next((row.cell(index) for row in below if row.cell(index).strip()), "")
        for index in range(width)
    ]
    return Header(header, names, dict(recognised(names, examples)), examples)


def with_choices(header: Header, layout: Layout) -> Header:
    """Raises `UnreadableFile` for a column that is not there."""
    chosen = {key: _index(header, column) for key, column in layout.columns.items() if column}
    columns = {
        key: index
        for key, index in header.columns.items()
        if key not in layout.columns and index not in chosen.values()
    }
    if len(header.names) == 1:
        columns.setdefault("text", 0)
    return Header(header.row, header.names, columns | chosen, header.examples)


def _named_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    known = KNOWN_NAMES | {
        normalise_name(name) for name in layout.columns.values() if not name.isdigit()
    }
    known.discard("")
    full = _usual_width(rows)

    def header_score(row: Row) -> int:
        names = {normalise_name(cell) for cell in row.cells}
        if row is rows[0] or len(names & known) > 1 or names & ONLY_HEADINGS:
            # A title such as 投稿日,2024/1/5 is narrower than the table.
            return len(names & known) * (2 if len(row.cells) >= full else 1)
        return 0

    best = max(rows[: MAX_TITLE_ROWS + 1], key=header_score)
    return best if header_score(best) > 1 else None


def _widest(rows: Sequence[Row]) -> Row | None:
    """With no name that we know, the first full row. A lone column is taken to be all posts."""
    full = _usual_width(rows)
    return next(row for row in rows if len(row.cells) >= full) if full > 1 else None


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _index(header: Header, column: str) -> int:
    plain = [normalise_name(name) for name in header.names]
    if column.isdecimal() and 1 <= int(column) <= len(plain):
        return int(column) - 1
    if plain.count(normalise_name(column)) == 1:
        return plain.index(normalise_name(column))
    message = _("“{column}” is not the name or number of one column: {names}.")
    raise UnreadableFile(message.format(column=column, names=_listed(header.names)))


def _listed(names: list[str]) -> str:
    return ", ".join(f"{number} {name[:30]!r}" for number, name in enumerate(names[:40], 1))
