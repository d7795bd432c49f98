"""Posts from the rows of CSV, TSV and xlsx."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from itertools import chain
from operator import length_hint

from django.utils.translation import gettext as _

from newsroom.formats.tables.rows import SAMPLE_ROWS, Row, Sheet, sample_rows
from newsroom.posts.incoming import InvalidPost
from newsroom.sources.files.columns import (
    Header,
    UnclearColumns,
    find_header,
    normalise_name,
    with_choices,
)
from newsroom.sources.files.entries import Entry, Layout, RowLocation, RowNote, entry_for
from newsroom.sources.files.table_ids import is_rounded, unwrap_id, with_row_id
from newsroom.sources.files.twarc_rows import is_twarc, twarc_record, twarc_text
from newsroom.sources.networks import read_record
from newsroom.sources.networks.record import Reading
from newsroom.sources.networks.x_posts import NETWORK as X
from newsroom.sources.networks.x_posts import plain_text
from newsroom.sources.records import is_erased, post_from_record

MAX_SAMPLES_SIZE = 2**21  # of all the sheets that are compared; see `Row.size`
EXPORT_MARKS = {"network", "source", "receivedat"}  # Hinomi's own ids are never rounded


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
    sheets: Sequence[Sheet], layout: Layout, *, labels: bool, keep_blank: bool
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
            yield from _RowReader(table, sheet, columns, layout, labels, keep_blank).entries()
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
        self,
        table: _Table,
        sheet: str,
        columns: dict[str, int],
        layout: Layout,
        labels: bool,
        keep_blank: bool,
    ) -> None:
        self.table, self.sheet, self.columns = table, sheet, columns
        self.labels, self.keep_blank = labels, keep_blank
        names = {normalise_name(name) for name in table.header.names}
        self.twarc = is_twarc(table.header.names) and columns == table.header.columns
        self.exact_ids = names >= EXPORT_MARKS
        self.from_x = self.twarc or not names.isdisjoint({"tweetid", "ツイートid"})
        analytics = names >= {"ツイートの固定リンク", "時間"}  # X's own export, in UTC
        self.zone = layout.zone or (UTC if analytics else None)

    def entries(self) -> Iterator[Entry]:
        header = self.table.header.row
        warned = False
        for row in self.table.rows:
            where = RowLocation(row.number, sheet=self.sheet)
            if header and row.number < header.number:
                yield RowNote(where, _("above the header, so taken for a title"))
            elif not (header and self._repeats(header, row)):
                if not warned and (warned := self._is_rounded(row)):
                    message = _(
                        "ids such as {id} were rounded by a spreadsheet; those posts are told "
                        "apart by their link, or else by author, time and text"
                    )
                    yield RowNote(where, message.format(id=row.cell(self.columns["id"])))
                yield from (entry_for(where, reading) for reading in self._read(row))

    def _repeats(self, header: Row, row: Row) -> bool:
        """Files that were joined end to end have the header again, after a byte-order mark."""
        return row.cells[1:] == header.cells[1:] and (
            normalise_name(row.cell(0)) == normalise_name(header.cell(0))
        )

    def _is_rounded(self, row: Row) -> bool:
        index = self.columns.get("id")
        return index is not None and not self.exact_ids and is_rounded(unwrap_id(row.cell(index)))

    def _read(self, row: Row) -> list[Reading]:
        try:
            self._check(row)
            if self.twarc:
                cells = {name: row.cell(i) for i, name in enumerate(self.table.header.names)}
                if record := twarc_record(cells):
                    return read_record("X v2", record)
            return self._post({key: row.cell(index) for key, index in self.columns.items()})
        except InvalidPost as error:
            return [error]

    def _check(self, row: Row) -> None:
        if row.problem:
            raise InvalidPost(row.problem)
        header = self.table.header
        width = header.row.width if header.row else len(header.names)
        # In a workbook no comma can have shifted the cells, and people write beside tables.
        if not self.table.sheet and len(row.cells) > width:
            message = _("has {cells} cells where the header has {width}; put the text in quotes")
            raise InvalidPost(message.format(cells=len(row.cells), width=width))

    def _post(self, record: dict[str, str]) -> list[Reading]:
        if is_erased(record):
            return []
        day, clock = record.get("created_at", "").strip(), record.get("clock", "")
        if day and not any(mark in day for mark in ":：時"):
            record["created_at"] = f"{day} {clock}"
        if self.from_x:
            record.setdefault("network", X)
        if self.twarc:
            record["text"] = plain_text(twarc_text(record["text"]))
        id = "" if self.exact_ids else unwrap_id(record.pop("id", ""))
        post = post_from_record(
            record, labels=self.labels, keep_blank=self.keep_blank, zone=self.zone
        )
        return [post if self.exact_ids else with_row_id(post, id)]
