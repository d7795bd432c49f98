"""Reading CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import count

from newsroom.formats.budget import spend
from newsroom.formats.messages import Translatable as _
from newsroom.formats.tables.rows import MAX_COLUMNS, SAMPLE_ROWS, Row, sample_rows, unescape_cell
from newsroom.formats.unpacking import MAX_LINE_LENGTH, TextReader, UnreadableFile, line_problem

DELIMITERS = ",\t;|"
MAX_ROW_LINES = 2**15  # more than the longest post can have
# In a real file the next quote ends a stray one, so a line is seldom read more than twice.
MAX_READINGS = 10

_DELIMITER_HINT = re.compile(r'"?sep=(.)"?\s*[\r\n]', re.IGNORECASE)  # Excel's own first line


def delimited_rows(text: TextReader) -> Iterator[Row]:
    lines = text.lines()
    if _DELIMITER_HINT.match(text.head):
        next(lines)
    return _rows(lines, text.head)


def first_rows(text: TextReader) -> list[Row]:
    """The first rows, without advancing the stream."""
    lines = io.StringIO(text.head, newline="")
    return sample_rows(_rows(lines, text.head))


def _delimiter(head: str) -> str:
    """The one that cuts most rows into the same number of cells. `csv.Sniffer` trips on titles."""
    if hint := _DELIMITER_HINT.match(head):
        return hint[1]
    return max(DELIMITERS, key=lambda delimiter: _consistency(head, delimiter))


def _consistency(head: str, delimiter: str) -> tuple[int, int]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, strict=True)
    widths: Counter[int] = Counter()
    errors = 0
    for _row in range(SAMPLE_ROWS):
        try:
            widths[len(next(reader, []))] += 1
        except csv.Error:
            errors += 1
    del widths[0]
    uncut = widths.pop(1, 0)
    # One cell in a list of phrases may well hold a semicolon.
    if delimiter != "," and widths.total() * 2 <= uncut:
        return -SAMPLE_ROWS - 1, 0
    return widths.total() + max(widths.values(), default=0) - errors, max(widths, default=0)


def _rows(lines: Iterable[str], head: str) -> Iterator[Row]:
    """After a stray quote, the lines that it swallowed are read again."""
    delimiter = _delimiter(head)
    first = next((line for line in head.split("\n", SAMPLE_ROWS) if delimiter in line), "")
    padded = first.count(delimiter) == first.count(f"{delimiter} ") > 0
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []
    rereadings_left = MAX_ROW_LINES

    def row_lines() -> Iterator[str]:
        nonlocal rereadings_left
        length = 0
        while length <= MAX_LINE_LENGTH and len(taken) < MAX_ROW_LINES:
            spend()
            rereadings_left += -1 if again else MAX_READINGS
            if rereadings_left < 0:
                raise UnreadableFile(_("Too many quotation marks are not closed from here on."))
            if not (line := again.popleft() if again else next(source, "")):
                return
            taken.append(line)
            length += len(line)
            yield line

    for number in count(1):
        taken.clear()
        problem = ""
        try:
            cells = next(
                csv.reader(row_lines(), delimiter=delimiter, skipinitialspace=padded, strict=True)
            )
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split(delimiter)
            if delimiter != "\t":  # many programs write TSV without any quoting
                problem = _("a quotation mark is not closed or not doubled, or a cell is too long")
        if len(cells) > MAX_COLUMNS:
            problem = _("has more than {limit:,} columns").format(limit=MAX_COLUMNS)
        if problem := line_problem("".join(taken)) or problem:
            yield Row(number, [], problem)
        elif row := Row(number, [unescape_cell(cell) for cell in cells]):
            yield row
