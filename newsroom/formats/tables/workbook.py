"""xlsx, row by row. Only the workbook's table of distinct strings is held in memory."""

import io
import shutil
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from tempfile import TemporaryFile
from typing import Any

from django.utils.translation import gettext as _

from newsroom.formats.tables.rows import Row, Sheet
from newsroom.formats.unpacking import UnreadableFile, check_size

MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_SHEET_ROWS = 2**20  # Excel's own limit
ZIP_MAGIC = b"PK\x03\x04"
OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"  # xls, and any workbook with a password

# Its remarks on styles and extensions say nothing about the cells' values.
warnings.filterwarnings("ignore", module="openpyxl")


def is_workbook(content: io.BufferedReader) -> bool:
    if content.peek().startswith(OFFICE_MAGIC):
        raise UnreadableFile(
            _("This is an old xls file, or it has a password. Save it as xlsx without one.")
        )
    return content.peek().startswith(ZIP_MAGIC)


@contextmanager
def open_sheets(content: io.BufferedReader) -> Iterator[list[Sheet]]:
    """The visible ones."""
    from openpyxl import load_workbook  # slow to import

    with TemporaryFile() as copy:  # a zip file is read from its end
        shutil.copyfileobj(content, copy)
        with _damage_reported():
            packed = copy.tell()
            unpacked = sum(part.file_size for part in zipfile.ZipFile(copy).filelist)
            check_size(unpacked, packed, MAX_WORKBOOK_BYTES)
            book = load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield [Sheet(sheet.title, _rows(sheet)) for sheet in visible]


def _rows(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a wrong size
    with _damage_reported():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MAX_SHEET_ROWS:
                raise UnreadableFile(_("The sheet has more rows than Excel allows."))
            if row := Row(number, [unescape(_written(value)) for value in values]):
                yield row


def _written(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UnreadableFile(
            _("This is not an xlsx workbook, or it is damaged. If it is a zip file, unpack it.")
        ) from error
