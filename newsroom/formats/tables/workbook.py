"""Reading xlsx row by row, and no further than the caller asks.

openpyxl's reader is not used: it loads every shared string and style before the first row.
"""

import io
import posixpath
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import IO

from django.core.exceptions import ObjectDoesNotExist
from django.db import Error as DatabaseError

from newsroom.formats.budget import OverBudget, spend
from newsroom.formats.messages import Translatable as _
from newsroom.formats.tables.ranges import CellRanges
from newsroom.formats.tables.rows import MAX_COLUMNS, Row, Sheet
from newsroom.formats.tables.xml_parts import (
    MAX_TEXT_LENGTH,
    Element,
    WorkbookArchive,
    refuse_long_text,
)
from newsroom.formats.unpacking import UnreadableFile
from newsroom.formats.zips import ZIP_MAGIC, seekable_zip

MAX_SHEET_ROWS = 2**20  # Excel's own limit
MAX_STYLES = 2**16  # just above Excel's own limit
MAX_SHEETS = 1_000
MAX_NAME_LENGTH = 255  # of a sheet, a part or a number format; any more is ignored
MAX_SCANNED_BYTES = 2**24  # of a sheet that is searched for merged cells before its first row
OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"  # xls, and any workbook with a password
MAX_LINK_LENGTH = 2_000

_HYPERLINK = re.compile(r'HYPERLINK\("([^"]+)"\s*[,;)]', re.IGNORECASE)


def is_workbook(content: io.BufferedReader) -> bool:
    if content.peek().startswith(OFFICE_MAGIC):
        raise UnreadableFile(
            _("This is an old xls file, or it has a password. Save it as xlsx without one.")
        )
    return content.peek().startswith(ZIP_MAGIC)


@contextmanager
def open_sheets(file: IO[bytes], content: io.BufferedReader) -> Iterator[list[Sheet]]:
    """The visible sheets. `content` is what `unpack` made of `file`."""
    with ExitStack() as stack:
        file = stack.enter_context(seekable_zip(file, content))
        # An empty name gives a temporary database, which spills to disk past a small cache.
        strings = stack.enter_context(closing(sqlite3.connect("")))
        with _damage_reported():
            book = _Workbook(WorkbookArchive(file), strings)
        yield [Sheet(name, book.rows(path)) for name, path in book.sheets]


class _Workbook:
    def __init__(self, archive: WorkbookArchive, strings: sqlite3.Connection) -> None:
        self._archive = archive
        main = dict(self._relations("").values())["officeDocument"]
        relations = self._relations(main)
        self._paths = dict(relations.values())
        self._dates_from_1904 = False
        self.sheets: list[tuple[str, str]] = []  # name and path
        for name, _parent, attributes, _text in archive.elements(main):
            if name == "workbookPr" and "date1904" in attributes:
                self._dates_from_1904 = attributes["date1904"] in ("1", "true")
            elif name == "sheet" and attributes.get("state", "visible") == "visible":
                id = next((value for key, value in attributes.items() if key.endswith(":id")), "")
                kind, path = relations.get(id, ("", ""))
                if kind == "worksheet":
                    self.sheets.append((attributes["name"][:MAX_NAME_LENGTH], path))
                _check_count(len(self.sheets), MAX_SHEETS)
        self._strings = strings
        self._strings.execute("CREATE TABLE strings (id INTEGER PRIMARY KEY, text)")
        self._strings_read = 0
        self._unread_strings = self._read_strings()

    def rows(self, path: str) -> Iterator[Row]:
        """The size that a sheet declares is ignored, as some programs get it wrong."""
        from openpyxl.utils import column_index_from_string  # slow to import
        from openpyxl.utils.escape import unescape

        number = column = length = 0
        cells: list[str] = []
        links: dict[int, str] = {}
        formula_link = None
        with _damage_reported():
            ranges = self._ranges(path)
            for element, text in _with_text(self._archive.elements(path), "c"):
                if element.name == "f":
                    formula_link = _HYPERLINK.match(element.text)
                elif element.name == "c":
                    letters = element.attributes.get("r", "").rstrip("0123456789")
                    column = column_index_from_string(letters) if letters else column + 1
                    if column > MAX_COLUMNS:
                        raise UnreadableFile(_("The sheet has more columns than Excel allows."))
                    if formula_link:
                        links[column - 1], formula_link = formula_link[1], None
                    if text and (value := unescape(self._value(element.attributes, text))):
                        spend(len(value))
                        if (length := length + len(value)) > MAX_TEXT_LENGTH:
                            refuse_long_text()
                        cells += [""] * (column - len(cells))
                        cells[column - 1] = value
                elif element.name == "row":
                    number = max(number + 1, int(float(element.attributes.get("r", 0))))
                    if number > MAX_SHEET_ROWS:
                        raise UnreadableFile(_("The sheet has more rows than Excel allows."))
                    spend(len(cells))
                    if row := Row(number, cells, links=links):
                        yield ranges.completed(row)
                    cells, links, column, length = [], {}, 0, 0

    def _ranges(self, path: str) -> CellRanges:
        """They follow the rows, so a very large sheet is searched only if it has links."""
        has_relations = self._archive.size(_relations_path(path))
        relations = self._relations(path) if has_relations else {}
        targets = {id: target for id, (kind, target) in relations.items() if kind == "hyperlink"}
        ranges = CellRanges()
        if targets or self._archive.size(path) <= MAX_SCANNED_BYTES:
            found = self._archive.tags(path, "mergeCell", "hyperlink")
            for name, attributes in islice(found, 2 * MAX_STYLES):
                if name == "mergeCell":
                    ranges.add_merged(attributes.get("ref", ""))
                elif target := targets.get(attributes.get("id", "")):
                    ranges.add_link(attributes.get("ref", ""), target)
        return ranges

    def _relations(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that a part refers to, by id."""
        folder, found = posixpath.dirname(path), {}
        for element in self._archive.elements(_relations_path(path)):
            if element.name == "Relationship":
                id, kind, target = (
                    element.attributes[key][:MAX_NAME_LENGTH] for key in ("Id", "Type", "Target")
                )
                if element.attributes.get("TargetMode") == "External":
                    target = element.attributes["Target"][:MAX_LINK_LENGTH]
                else:
                    target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
                found[id] = posixpath.basename(kind), target
                _check_count(len(found), MAX_STYLES)
        return found

    def _value(self, cell: dict[str, str], text: str) -> str:
        match cell.get("t", "n"):
            case "s":
                return self._shared_string(int(text))
            case "b":
                return str(bool(int(text)))
            case "d":
                return text.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00")
            case "n":
                return self._number(text, int(cell.get("s") or 0))
        return text

    def _number(self, text: str, style: int) -> str:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        number = float(text) if any(sign in text for sign in ".eE") else int(text)
        if style in self._date_styles:
            epoch = MAC_EPOCH if self._dates_from_1904 else WINDOWS_EPOCH
            with suppress(OverflowError, ValueError):
                if self._date_styles[style] or 1 <= number < 2:  # a time such as 25:10
                    minutes, seconds = divmod(round(number * 86_400), 60)
                    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
                time = from_excel(number, epoch)
                return str(time).removesuffix(" 00:00:00" if isinstance(time, datetime) else "")
        return repr(number).removesuffix(".0")

    def _shared_string(self, index: int) -> str:
        if index >= self._strings_read:
            wanted = islice(self._unread_strings, index + 1 - self._strings_read)
            self._strings.executemany("INSERT INTO strings VALUES (?, ?)", wanted)
            self._strings_read = index + 1
        [(text,)] = self._strings.execute("SELECT text FROM strings WHERE id = ?", [index])
        return text

    def _read_strings(self) -> Iterator[tuple[int, str]]:
        elements = _with_text(self._archive.elements(self._paths["sharedStrings"]), "si")
        yield from enumerate(text for element, text in elements if element.name == "si")

    @cached_property
    def _date_styles(self) -> dict[int, bool]:
        """For each cell style that shows a number as a time, whether it is a duration."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format

        if "styles" not in self._paths:
            return {}
        codes, styles = dict(BUILTIN_FORMATS), list[int]()
        for name, parent, attributes, _text in self._archive.elements(self._paths["styles"]):
            if name == "numFmt" and parent == "numFmts":
                codes[int(attributes["numFmtId"])] = attributes["formatCode"][:MAX_NAME_LENGTH]
            elif name == "xf" and parent == "cellXfs":
                styles.append(int(attributes.get("numFmtId", 0)))
            elif name == "cellXfs":
                break
            _check_count(max(len(codes), len(styles)), MAX_STYLES)
        durations = {}
        for id in codes.keys() & styles:
            spend()
            if is_date_format(codes[id]):
                durations[id] = is_timedelta_format(codes[id])
        return {style: durations[id] for style, id in enumerate(styles) if id in durations}


def _relations_path(path: str) -> str:
    folder, file = posixpath.split(path)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _with_text(elements: Iterable[Element], container: str) -> Iterator[tuple[Element, str]]:
    """Each element with the text gathered since the last `container` ended, without furigana."""
    text = ""
    for element in elements:
        if element.name in ("t", "v") and element.parent in ("c", "is", "si", "r"):
            text += element.text
            if len(text) > MAX_TEXT_LENGTH:
                refuse_long_text()
        else:
            yield element, text
            if element.name == container:
                text = ""


def _check_count(count: int, limit: int) -> None:
    if count > limit:
        raise UnreadableFile(_("The workbook has too many sheets, styles or pictures."))


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    # The file is read as it is needed, and an upload's comes from the database.
    except (UnreadableFile, OverBudget, DatabaseError, ObjectDoesNotExist):
        raise
    except Exception as error:  # zipfile, zlib, expat and the conversions each have their own
        raise UnreadableFile(
            _("This is not an xlsx workbook, or it is damaged. If it is a zip file, unpack it.")
        ) from error
