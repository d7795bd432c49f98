"""The JSON values in a file (one a line, a document, events or plain text), and their posts."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from itertools import chain, count, islice
from typing import Any

from django.utils.translation import gettext as _

from newsroom.formats.budget import spend
from newsroom.formats.unpacking import MAX_LINE_LENGTH, TextReader, line_problem
from newsroom.posts.incoming import InvalidPost
from newsroom.sources.files.entries import Entry, Rejected, RowLocation, entry_for
from newsroom.sources.networks import iter_record, recognise
from newsroom.sources.networks.record import Reading
from newsroom.sources.records import is_erased, post_from_record

MAX_DEPTH = 100  # the services' records reach about 12
CHUNK_LENGTH = 2**16

Values = Iterator[tuple[RowLocation, Any] | Rejected]

_DECODER = json.JSONDecoder(strict=False)
# Comments and Markdown fences are no JSON, but come with pasted files.
COMMENT_OR_FENCE = r"(?://|```)[^\n]*+(?:\n|\Z)"
_BETWEEN_VALUES = re.compile(rf"(?:[\s,\[\]\ufeff]++|{COMMENT_OR_FENCE})*+")
# Keys under which programs wrap their posts.
WRAPPERS = ("posts", "tweets", "statuses", "notes", "results", "items", "data")


def line_values(text: TextReader) -> Values:
    for number, line in enumerate(text.lines(), 1):
        if line.strip() and not re.match(COMMENT_OR_FENCE, line):
            yield _value(RowLocation(number), line)


def text_values(text: TextReader) -> Values:
    """Plain text, each line as the simplest record."""
    for number, line in enumerate(text.lines(), 1):
        if problem := line_problem(line):
            yield Rejected(RowLocation(number), problem)
        elif line.strip():
            yield RowLocation(number), {"text": line.rstrip(" \t\r\n").removeprefix("\ufeff")}


def event_values(text: TextReader) -> Values:
    """A recording of Mastodon's event stream, in the frames that its WebSocket would send."""
    event = ""
    for number, line in enumerate(text.lines(), 1):
        field, _colon, value = line.partition(":")
        if field == "event":
            event = value.strip()
        elif field == "data" and (problem := line_problem(line)):
            yield Rejected(RowLocation(number), problem)
        elif field == "data":
            yield RowLocation(number), {"event": event, "payload": value.strip()}


def document_values(text: TextReader) -> Values:
    """Objects that span lines, and the items of arrays, without holding a whole array."""
    buffer, start, line = "", 0, 1
    for item in count(1):
        while True:
            gap = _BETWEEN_VALUES.match(buffer, start)
            assert gap
            line, start = line + gap[0].count("\n"), gap.end()
            try:
                value, end = _DECODER.raw_decode(buffer, start)
                break
            except (ValueError, RecursionError) as error:
                held = len(buffer) - start
                wanted = max(held, CHUNK_LENGTH) if held <= MAX_LINE_LENGTH else 0
                if _ran_out(error) and (more := text.read(wanted)):
                    buffer, start = buffer[start:] + more, 0
                    continue
                if held:
                    cause = json_problem(error) if wanted else line_problem(buffer)
                    message = _("{cause}; the rest of the file was not read").format(cause=cause)
                    yield Rejected(RowLocation(line, item=item), message)
                return
        written = buffer[start:end]
        yield _checked(RowLocation(line, item=item), written, value)
        line, start = line + written.count("\n"), end


def _value(where: RowLocation, line: str) -> tuple[RowLocation, Any] | Rejected:
    try:
        # Files that were joined end to end keep their byte-order marks.
        value = _DECODER.decode(line.strip().removeprefix("\ufeff").removesuffix(","))
    except (ValueError, RecursionError) as error:
        return Rejected(where, line_problem(line) or json_problem(error))
    return _checked(where, line, value)


def _checked(where: RowLocation, written: str, value: Any) -> tuple[RowLocation, Any] | Rejected:
    if problem := line_problem(written):
        return Rejected(where, problem)
    if written.count("{") + written.count("[") > MAX_DEPTH and too_deep(value):
        return Rejected(where, json_problem(RecursionError()))
    return where, value


def too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _depth in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def _ran_out(error: Exception) -> bool:
    """Whether more of the file could complete the value. An escaped emoji has 12 characters."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - 12
    )


def json_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at")
        near = error.doc[error.pos : error.pos + 20]
        if not near or error.msg.startswith("Unterminated"):
            return _("not JSON: it is cut off")
        return _("not JSON: {cause} at {near!r}").format(cause=cause, near=near)
    if isinstance(error, RecursionError):
        return _("the JSON is nested more than {limit} levels deep").format(limit=MAX_DEPTH)
    return _("the JSON holds a number that is too long")


def read_values(
    values: Values, zone: tzinfo | None, *, labels: bool, keep_blank: bool
) -> Iterator[Entry]:
    def readings(value: Any) -> Iterator[Reading]:
        spend()
        if service := recognise(value):
            yield from iter_record(service, value)
        elif (items := _items(value)) is not None:
            for item in items:
                yield from readings(item)
        elif not is_erased(value):
            try:
                yield post_from_record(value, labels=labels, keep_blank=keep_blank, zone=zone)
            except InvalidPost as error:
                yield error

    for value in values:
        if isinstance(value, Rejected):
            yield value
            continue
        where, record = value
        rest = readings(record)  # a wrapper may hold millions
        first = list(islice(rest, 2))
        for item, reading in enumerate(chain(first, rest), 1):
            yield entry_for(replace(where, item=item) if first[1:] else where, reading)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, dict) and "text" not in value:
        return next((value[key] for key in WRAPPERS if isinstance(value.get(key), list)), None)
    return value if isinstance(value, list) else None
