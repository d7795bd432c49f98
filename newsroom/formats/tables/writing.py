"""Writing tables in which no text becomes a formula and no id loses a digit."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from newsroom.formats.tables.rows import escape_cell
from newsroom.formats.tables.workbook import MAX_SHEET_ROWS

Value = str | int | float | bool | datetime | None

TABLE_FORMATS = ("csv", "tsv", "xlsx")
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
    "jsonl": "application/jsonl; charset=utf-8",
}
CHUNK_SIZE = 2**16
MAX_PLAIN_CELL_LENGTH = 32_767  # openpyxl truncates longer strings, but not rich text

# What XML cannot carry is written _x000D_, and so is the underscore of a text that looks like it.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def table_chunks(
    format: str, header: Sequence[str], rows: Iterable[Sequence[Value]]
) -> Iterator[bytes]:
    """The file, in constant memory. Pass ids as strings. `read_rows` gives each string back."""
    plain = ([_plain(value) for value in row] for row in rows)
    if format == "xlsx":
        return _workbook(header, plain)
    return _delimited(chain([header], plain), {"csv": ",", "tsv": "\t"}[format])


def download(name: str, format: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    """`name` has no extension."""
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.{format}")
    return StreamingHttpResponse(
        chunks, content_type=CONTENT_TYPES[format], headers={"Content-Disposition": disposition}
    )


def _plain(value: Value) -> Value:
    """A spreadsheet's own dates have no zone, so a time is written as text."""
    return timezone.localtime(value).isoformat(" ") if isinstance(value, datetime) else value


def _delimited(rows: Iterable[Sequence[Value]], delimiter: str) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # without it Excel reads UTF-8 as cp932
    # All text is quoted, or an Excel that splits at semicolons would find cells inside it.
    writer = csv.writer(buffer, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([escape_cell(value) if isinstance(value, str) else value for value in row])
        if buffer.tell() >= CHUNK_SIZE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _workbook(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Value) -> Any:
        if not (value and isinstance(value, str)):
            return None if value == "" else value
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        is_long = len(escaped) > MAX_PLAIN_CELL_LENGTH
        text = WriteOnlyCell(sheet, CellRichText(escaped) if is_long else escaped)
        text.data_type = "s"  # even if it starts with =
        text.number_format = "@"  # still text after someone edits the cell
        return text

    def new_sheet() -> Any:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        sheet.append([cell(sheet, name) for name in header])
        return sheet

    sheet = new_sheet()
    for index, row in enumerate(rows):
        if index and not index % (MAX_SHEET_ROWS - 1):
            sheet = new_sheet()
        sheet.append([cell(sheet, value) for value in row])
    with TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK_SIZE), b"")
