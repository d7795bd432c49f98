"""Posts from the rows of CSV, TSV and xlsx."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import length_hint

from newsroom.formats.messages import Translatable as _
from newsroom.formats.tables.rows import SAMPLE_ROWS, Row, Sheet, sample_rows, unescape_cell
from newsroom.posts.incoming import InvalidPost
from newsroom.posts.links import read_link
from newsroom.sources.files.columns import Header, UnclearColumns, find_header, with_choices
from newsroom.sources.files.entries import (
    Entry,
    Layout,
    ReadOptions,
    Rejected,
    RowLocation,
    RowNote,
    entry_for,
)
from newsroom.sources.files.fields import normalise_name
from newsroom.sources.files.other_shapes import Shape, read_other_shape, read_own_shape
from newsroom.sources.files.sheet_habits import RowsAbove
from newsroom.sources.files.table_ids import is_rounded, unwrap_id
from newsroom.sources.files.twarc_rows import is_twarc, twarc_record, twarc_text
from newsroom.sources.networks import read_record
from newsroom.sources.records import is_exported

MAX_SAMPLES_SIZE = 2**21  # of all the sheets that are compared; see `Row.size`
EXPORT_MARKS = {"network", "source", "received_at"}  # Hinomi's own ids are never rounded

_HYPERLINK = re.compile(r'=HYPERLINK\("([^"]+)"', re.IGNORECASE)
_TOTAL = re.compile(r"\s*(?:[総合小]?計|総合計|件数|(?i:(?:sub|grand )?total))[:：]?\s*")
_RULE = re.compile(r"\s*(?::?-{3,}:?)?\s*")  # as under the header of a Markdown table
_COUNT = re.compile(r"\s*[\d,]*件?\s*")


@dataclass(frozen=True, slots=True)
class _Table:
    sheet: str
    header: Header
    rows: Iterator[Row]
    sampled: int  # rows
    sample_size: int

    @property
    def rank(self) -> tuple[bool, int, int]:
        return "text" in self.header.columns, len(self.header.columns), self.sampled


def read_tables(
    sheets: Sequence[Sheet], layout: Layout, options: ReadOptions
) -> tuple[Header | None, Iterator[Entry]]:
    """Reads each sheet that has a text column. Raises `UnclearColumns` if none has."""
    unopened = iter(sheets)
    later = (table for sheet in unopened if (table := _table(sheet, layout)))
    tables = list(_candidates(later))
    named = len(tables) + length_hint(unopened) > 1
    if not tables:
        return None, iter(())
    main = max(tables, key=lambda table: table.rank)
    header = with_choices(main.header, layout)
    if "text" not in header.columns:
        raise UnclearColumns(header)

    def entries(table: _Table) -> Iterator[Entry]:
        sheet = table.sheet if named else ""
        alike = table is main or (table.header.row and table.header.names == header.names)
        if alike or "text" in table.header.columns:
            columns = header.columns if alike else table.header.columns
            yield from _RowReader(table, sheet, columns, options).entries()
        else:
            yield RowNote(
                RowLocation(1, sheet=sheet), _("this sheet has no text column and was not read")
            )

    return header, chain.from_iterable(map(entries, chain(tables, later)))


def _candidates(tables: Iterator[_Table]) -> Iterator[_Table]:
    """The sheets among which the main one is chosen: up to the first long one with a text column.

    Even the first row of a later sheet may need all the shared strings of the earlier ones.
    """
    size = 0
    for table in tables:
        yield table
        size += table.sample_size
        is_long = table.sampled == SAMPLE_ROWS and "text" in table.header.columns
        if is_long or size > MAX_SAMPLES_SIZE:
            return


def _table(sheet: Sheet, layout: Layout) -> _Table | None:
    if not (first := sample_rows(sheet.rows)):
        return None
    header, size = find_header(first, layout), sum(row.size for row in first)
    return _Table(sheet.name, header, chain(first, sheet.rows), len(first), size)


class _RowReader:
    def __init__(
        self, table: _Table, sheet: str, columns: dict[str, int], options: ReadOptions
    ) -> None:
        self.table, self.sheet, self.columns, self.options = table, sheet, columns, options
        names = {key: table.header.name(index) for key, index in columns.items()}
        self.twarc = is_twarc(table.header.names) and columns == table.header.columns
        self.exported = columns.keys() >= EXPORT_MARKS
        # Saved as a workbook, a CSV keeps its apostrophes, and names the sheet after the file.
        self.was_csv = not re.fullmatch(r"(?:Sheet\d*)?", table.sheet)
        self.shape = replace(
            shape := Shape.of(names, options.zone), from_x=shape.from_x or self.twarc
        )
        # A program leaves a time out when it has none, and a person when it is the one above.
        by_hand = names.get("created_at") != "created_at"
        self.above = RowsAbove(table.sheet, dates_run_on=by_hand)

    def entries(self) -> Iterator[Entry]:
        header = self.table.header.row
        warned = False
        for row in self.table.rows:
            where = RowLocation(row.number, sheet=self.sheet)
            if header and row.number < header.number:
                self.above.see_title(" ".join(row.cells))
                yield RowNote(where, _("above the header, so taken for a title"))
            elif not ((header and self._repeats(header, row)) or _is_rule(row)):
                if not warned and (warned := self._is_rounded(row)):
                    message = _(
                        "ids such as {id} were rounded by a spreadsheet; those posts are told "
                        "apart by their link, or else by author, time and text"
                    )
                    yield RowNote(where, message.format(id=row.cell(self.columns["id"])))
                try:
                    yield from self._read(where, row)
                except InvalidPost as error:
                    yield Rejected(where, str(error))

    def _repeats(self, header: Row, row: Row) -> bool:
        """Files that were joined end to end have the header again, after a byte-order mark."""
        if row.number == header.number + 1 and len(header.cells) > 1:  # cells merged over two rows
            text = self.columns["text"]
            if row.cell(text) and row.cell(text) == header.cell(text):
                return True
        return row.cells[1:] == header.cells[1:] and (
            normalise_name(row.cell(0)) == normalise_name(header.cell(0))
        )

    def _is_rounded(self, row: Row) -> bool:
        index = self.columns.get("id")
        return index is not None and not self.exported and is_rounded(unwrap_id(row.cell(index)))

    def _read(self, where: RowLocation, row: Row) -> Iterable[Entry]:
        self._check(row)
        fields = {key: row.cell(index) for key, index in self.columns.items()}
        if self.exported and is_exported(fields):
            if self.was_csv:
                fields = {key: unescape_cell(cell) for key, cell in fields.items()}
            return read_own_shape(where, fields, self.options)
        if self.twarc:
            cells = {name: row.cell(i) for i, name in enumerate(self.table.header.names)}
            if record := twarc_record(cells):
                return [entry_for(where, found) for found in read_record("X v2", record)]
            fields["text"] = twarc_text(fields["text"])
        if _is_total(row, fields["text"]):
            return [RowNote(where, _("taken for a total"))]
        if not fields["text"].strip() and self.above.is_heading(row.cells):
            return [RowNote(where, _("taken for the date of the rows below"))]
        guessed = self.above.fill(fields)
        self._add_links(row, fields)
        entries = list(read_other_shape(where, fields, self.shape, self.options))
        return [RowNote(where, guessed), *entries] if guessed else entries

    def _add_links(self, row: Row, fields: dict[str, str]) -> None:
        """A cell may show 開く and lead to the post, or the link may be on the text or the time."""
        for key in ("url", "media", "videos"):
            shown = fields.get(key, "").strip()
            if key in fields and not read_link(shown):
                formula = _HYPERLINK.match(shown)
                fields[key] = formula[1] if formula else row.links.get(self.columns[key], shown)
        if not read_link(fields.get("url", "").strip()):
            others = {self.columns.get(key) for key in ("reply_to", "quote_of", "repost_of")}
            links = (link for index, link in row.links.items() if index not in others)
            fields["url"] = next(filter(read_link, links), fields.get("url", ""))

    def _check(self, row: Row) -> None:
        if row.problem:
            raise InvalidPost(row.problem)
        header = self.table.header
        width = header.row.width if header.row else len(header.names)
        # In a workbook no comma can have shifted the cells, and people write beside tables.
        if not self.table.sheet and len(row.cells) > width:
            message = _("has {cells} cells where the header has {width}; put the text in quotes")
            raise InvalidPost(message.format(cells=len(row.cells), width=width))


def _is_rule(row: Row) -> bool:
    return len(row.cells) > 1 and all(map(_RULE.fullmatch, row.cells))


def _is_total(row: Row, text: str) -> bool:
    first = next((cell for cell in row.cells if cell.strip()), "")
    return bool(
        _TOTAL.fullmatch(first) and (first == text or _COUNT.fullmatch(text)) and len(row.cells) > 1
    )
