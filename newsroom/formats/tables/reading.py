"""Reading a table in whichever format it was saved."""

from collections.abc import Iterator
from typing import IO

from newsroom.formats.tables.delimited import delimited_rows
from newsroom.formats.tables.rows import Row
from newsroom.formats.tables.workbook import is_workbook, open_sheets
from newsroom.formats.unpacking import TextReader, unpack


def read_rows(file: IO[bytes]) -> Iterator[Row]:
    """Every row that is not empty, titles and headers included, of CSV, TSV or xlsx.

    The content decides the format, and may be gzipped. Of a workbook, the first sheet that has
    rows is read. Raises `UnreadableFile`; check each row's `problem` too.
    """
    content = unpack(file)
    if not is_workbook(content):
        yield from delimited_rows(TextReader(content))
        return
    with open_sheets(file, content) as sheets:
        for sheet in sheets:
            if first := next(sheet.rows, None):
                yield first
                yield from sheet.rows
                return
