"""Reading a file of posts: detecting its format from its content, and using the right reader."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy

from newsroom.formats.messages import Translatable as _
from newsroom.formats.tables.delimited import delimited_rows, first_rows
from newsroom.formats.tables.rows import Sheet
from newsroom.formats.tables.workbook import is_workbook, open_sheets
from newsroom.formats.unpacking import TextReader, UnreadableFile, unpack
from newsroom.formats.zips import seekable_zip
from newsroom.posts.events import Repost, embedded_post
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files import json_values
from newsroom.sources.files.archives import archive_values
from newsroom.sources.files.columns import Header, find_header
from newsroom.sources.files.entries import (
    Entry,
    Layout,
    ReadEvent,
    ReadOptions,
    Rejected,
    RowLocation,
    RowNote,
)
from newsroom.sources.files.json_records import read_value
from newsroom.sources.files.tables import read_tables
from newsroom.sources.records import encodable


class FileFormat(TextChoices):
    JSON = "json", gettext_lazy("JSON")
    JSON_LINES = "json_lines", gettext_lazy("JSON Lines")
    EVENTS = "events", gettext_lazy("Mastodon event stream")
    DELIMITED = "delimited", gettext_lazy("CSV or TSV")
    WORKBOOK = "workbook", gettext_lazy("Excel workbook")
    ARCHIVE = "archive", gettext_lazy("Archive of an account")
    LINES = "lines", gettext_lazy("Plain text, a post a line")


_VALUES = {
    FileFormat.JSON: json_values.document_values,
    FileFormat.JSON_LINES: json_values.line_values,
    FileFormat.EVENTS: json_values.event_values,
    FileFormat.LINES: json_values.text_values,
}
_PREAMBLE = re.compile(rf"(?:\s*+{json_values.COMMENT_OR_FENCE})*+")
_OBJECT = re.compile(r"""\s*\{\s*("[^"]+"|'[^']+'|\w+)\s*:""", re.ASCII)
_DOCUMENT = re.compile(r'\s*(\[[\s\[]*(\{|"|\]\s*$)|\{ *[\r\n]|\{.*[{\[:] *[\r\n])')
_EVENT = re.compile(r"^event: ?[\w.]+\r?\ndata:", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_SCRIPT = re.compile(rf"\s*(?:window\.YTD\.|{json_values.SCRIPT_OPENING})", re.ASCII)
_CODE_OPENING = re.compile(r"\s*(?:#!/|%PDF-|\{\\rtf|<\?php|<!--|(?:MIME-Version|Return-Path): )")
_CODE_LINE = re.compile(
    r"""</?[a-zA-Z][\w:-]*(?:\s[^<>]*)?/?>  # a tag
    | [\[\](){};,\s]+$ | ---$
    | [{\[]?\s*["'][\w$@.-]+["']\s*:  # a key of JSON
    | (?:-\ )?(?:text|id|author|user|url|date|created_at|content|body|name|posts|tweets):(?:\s|$)
    | (?:(?:export\ )?(?:var|let|const)\ )?[a-zA-Z_$][\w$.\[\]]+\s*=\s*(?:\S.*)?$  # an assignment
    | (?:import|from|def|class|function|return|if|for|\#include)\ [\ -~]*[:;{]$
    | import\ [\w.]+$ | from\ [\w.]+\ import\b
    | (?:INSERT\ INTO|CREATE\ TABLE|DROP\ TABLE|SELECT)\b
    | [a-zA-Z_$][\w$.]+\(.*\);?$  # a call
    | [\w.\#:,\ ()-]+\{$ | [a-z-]+:\ ?[\ -~]+;$  # CSS
    | \(\d+,\ ?'.*\)[,;]$  # a row of SQL
    """,
    re.VERBOSE | re.ASCII,
)


class NotPosts(UnreadableFile):
    def __init__(self) -> None:
        super().__init__(_("This is program code or markup. Save the posts as CSV, xlsx or JSON."))


@dataclass(frozen=True, slots=True)
class PostFile:
    format: FileFormat
    header: Header | None  # of a table
    entries: Iterator[Entry]


@contextmanager
def open_posts(
    file: IO[bytes], layout: Layout, *, labels: bool = False, keep_blank: bool = False
) -> Iterator[PostFile]:
    """Raises `UnreadableFile` if nothing can be read. Damage further on is the last entry."""
    content = unpack(file)
    options = ReadOptions(layout.zone, labels, keep_blank)
    header = None
    with ExitStack() as stack:
        if is_workbook(content):
            zipped = stack.enter_context(seekable_zip(file, content))
            if values := archive_values(zipped):
                format, entries = FileFormat.ARCHIVE, _read_values(values, options)
            else:
                format, sheets = (
                    FileFormat.WORKBOOK,
                    stack.enter_context(open_sheets(zipped, content)),
                )
                header, entries = read_tables(sheets, layout, options)
        elif (format := _format_of(text := TextReader(content), layout)) is FileFormat.DELIMITED:
            header, entries = read_tables([Sheet("", delimited_rows(text))], layout, options)
        else:
            entries = _read_values(_VALUES[format](text), options)
        yield PostFile(format, header, _until_damaged(entries))


def _read_values(values: json_values.Values, options: ReadOptions) -> Iterator[Entry]:
    for value in values:
        if isinstance(value, Rejected):
            yield value
        else:
            yield from read_value(*value, options)


def _format_of(text: TextReader, layout: Layout) -> FileFormat:
    if layout.lines:
        return FileFormat.LINES
    head = _PREAMBLE.sub("", text.head, count=1)
    if _SCRIPT.match(head):
        return FileFormat.JSON
    lines = [line for line in head.split("\n", 50)[:50] if line.strip()]
    objects = [bool(_OBJECT.match(line)) for line in lines]
    mostly_objects = sum(objects) * 2 >= len(lines) > 0
    if _DOCUMENT.match(head) and not (lines[0][0] == "{" and _has_whole_objects(lines)):
        return FileFormat.JSON
    if mostly_objects or any(objects[:1]):
        return FileFormat.JSON_LINES
    if _EVENT.search(text.head):
        return FileFormat.EVENTS
    if _MARKUP.match(text.head):
        raise UnreadableFile(_("This is HTML or XML. Open it and save it as CSV or xlsx."))
    if not layout.columns and _is_code(lines) and not _has_text_column(text, layout):
        raise NotPosts
    return FileFormat.DELIMITED if _is_table(text, layout) else FileFormat.LINES


def _is_code(lines: list[str]) -> bool:
    """A post may quote a line of it, but a file of posts is not mostly that."""
    found = sum(bool(_CODE_LINE.match(line[:2_000].strip())) for line in lines)
    return bool(lines) and (found * 2 > len(lines) or bool(_CODE_OPENING.match(lines[0])))


def _has_text_column(text: TextReader, layout: Layout) -> bool:
    rows = first_rows(text)
    header = find_header(rows, layout) if rows else None
    if not (header and header.row and "text" in header.columns):
        return False
    return not _CODE_LINE.match(header.row.cell(0).strip()[:2_000])


def _has_whole_objects(lines: list[str]) -> bool:
    """As JSON Lines has, even if its first line was cut off."""
    return any(line.startswith("{") and line.rstrip().endswith("}") for line in lines)


def _is_table(text: TextReader, layout: Layout) -> bool:
    """Posts have commas too, but not the same number on nearly every line."""
    if not (rows := first_rows(text)):
        return False
    if layout.columns or layout.no_header or find_header(rows, layout).columns:
        return True
    [(width, count)] = Counter(row.width for row in rows).most_common(1)
    if width > 1:
        return count > 1 and count * 3 >= len(rows) * 2
    # A single column, whose quotes are there for the commas and line breaks inside them.
    return count == len(rows) and any(re.search("[,\n]", row.cell(0)) for row in rows)


def _until_damaged(entries: Iterator[Entry]) -> Iterator[Entry]:
    last = None
    try:
        for entry in entries:
            last = entry.where
            yield entry
    except UnreadableFile as error:
        if last is None:
            raise
        yield Rejected(RowLocation(last.number + 1, sheet=last.sheet, part=last.part), str(error))


def read_posts(
    path: Path | str,
    *,
    labels: bool = True,
    keep_blank: bool = False,
    layout: Layout | None = None,
    on_note: Callable[[RowNote], object] = bool,
) -> Iterator[IncomingPost | Rejected]:
    """Each post of a file in any format, in order, or why it could not be read.

    A repost has its own id and its original's content. `labels=False` ignores label, category and
    reason; `keep_blank` accepts an empty text. Raises `OSError` or `UnreadableFile`.
    """
    with (
        Path(path).open("rb") as file,
        errors_prefixed_with(path),
        open_posts(file, layout or Layout(), labels=labels, keep_blank=keep_blank) as opened,
    ):
        for entry in opened.entries:
            if isinstance(entry, Rejected):
                yield entry
            elif isinstance(entry, RowNote):
                on_note(entry)
            elif entry.is_post:
                yield _post(entry, keep_blank)


@contextmanager
def errors_prefixed_with(path: Path | str) -> Iterator[None]:
    """Puts the file's name before the cause of an `UnreadableFile`."""
    try:
        yield
    except UnreadableFile as error:
        error.args = (f"{path}: {error}",)
        raise


def in_batches(
    lines: Iterable[IncomingPost | Rejected], size: int, on_rejected: Callable[[Rejected], None]
) -> Iterator[list[IncomingPost]]:
    batch: list[IncomingPost] = []
    for line in lines:
        if isinstance(line, Rejected):
            on_rejected(line)
            continue
        batch.append(line)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def _post(found: ReadEvent, keep_blank: bool) -> IncomingPost | Rejected:
    if not (post := embedded_post(found.event)):
        return Rejected(found.where, _("a repost without the text of its original"))
    if not (keep_blank or post.text.strip()):
        return Rejected(found.where, _('"text" is empty'))
    id = found.event.id if isinstance(found.event, Repost) else post.id
    id, text = encodable(id), encodable(post.text)
    return post if (id, text) == (post.id, post.text) else replace(post, id=id, text=text)
