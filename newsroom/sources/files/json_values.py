"""The JSON values in a file (one a line, a document, events or plain text), and their posts."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from newsroom.formats.messages import Translatable as _
from newsroom.formats.unpacking import MAX_LINE_LENGTH, TextReader, UnreadableFile, line_problem
from newsroom.sources.files.entries import Rejected, RowLocation

MAX_DEPTH = 100  # the services' records reach about 12
CHUNK_LENGTH = 2**16

Values = Iterator[tuple[RowLocation, Any] | Rejected]

_DECODER = json.JSONDecoder(strict=False)
# Comments and Markdown fences are no JSON, but come with pasted files.
COMMENT_OR_FENCE = r"(?://|```)[^\n]*+(?:\n|\Z)"
# JSON inside a script: X's archive, a variable, or a call.
SCRIPT_OPENING = (
    r"(?:(?:(?:export )?(?:var|let|const) |window\.|Grailbird\.|module\.)[\w$.]{1,100}\s*="
    r"|export default|[\w$.]{1,100}\()(?=\s*(?:\[\s*[{\]]|\{\s*\"))"
)
_BETWEEN_VALUES = re.compile(rf"(?:[\s,;)\[\]\ufeff]++|{COMMENT_OR_FENCE}|(?a:{SCRIPT_OPENING}))*+")
_BETWEEN_ITEMS = re.compile(r"[\s,]*+")
# One object with all of an account's posts, which may be too long to hold.
_OUTBOX = re.compile(r'\s*\{\s*"@context".{0,20000}?"orderedItems"\s*:\s*\[', re.DOTALL)
# The files of X's archive that are read. The others have messages, likes and posts to a circle.
_OTHER_X_PART = re.compile(r"\s*window\.YTD\.(?!(?:deleted_)?tweets?\.)(\w{1,100})")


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
    """As `object_values`, of a file that should hold posts."""
    if part := _OTHER_X_PART.match(text.head):
        message = _("This part of X’s archive ({part}) has no public posts. Import tweets.js.")
        raise UnreadableFile(message.format(part=part[1]))
    yield from object_values(text)


def object_values(text: TextReader) -> Values:
    """Objects that span lines, and the items of arrays, without holding a whole array."""
    outbox = _OUTBOX.match(text.head)
    between = _BETWEEN_ITEMS if outbox else _BETWEEN_VALUES
    buffer, start, line = "", 0, 1 + (text.read(outbox.end()).count("\n") if outbox else 0)
    for item in count(1):
        while True:
            gap = between.match(buffer, start)
            assert gap
            line, start = line + gap[0].count("\n"), gap.end()
            if buffer.startswith("]", start):  # the outbox ends
                return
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
        near = error.doc[error.pos : error.pos + 20]
        if not near or error.msg.startswith("Unterminated"):
            return _("not JSON: it is cut off")
        return _("not JSON at {near!r}").format(near=near)
    if isinstance(error, RecursionError):
        return _("the JSON is nested more than {limit} levels deep").format(limit=MAX_DEPTH)
    return _("the JSON holds a number that is too long")
