"""Reading posts from a file, as a stream."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import count
from pathlib import Path
from typing import Any

from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources.records import post_from_record

MAX_LINE_BYTES = 16 * 2**20
GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Rejected:
    line: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


def read_posts(
    path: Path | str, *, labels: bool = True, keep_blank: bool = False
) -> Iterator[IncomingPost | Rejected]:
    """Each post of a JSON Lines file, gzipped or not, or why its line could not be read.

    `labels=False` ignores label, category and reason; `keep_blank` accepts an empty text.
    Raises `OSError` if the file cannot be opened.
    """
    with Path(path).open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        for number in count(1):
            try:
                if not (line := _next_line(stream)):
                    return
                if text := line.decode("utf-8-sig").strip():
                    yield post_from_record(_parse(text), labels=labels, keep_blank=keep_blank)
            except InvalidPost as error:
                yield Rejected(number, str(error))
            except UnicodeDecodeError:
                yield Rejected(number, "not UTF-8; save the file as UTF-8")
            except (EOFError, zlib.error, gzip.BadGzipFile):
                yield Rejected(number, "the gzip file is cut off or damaged from here on")
                return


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


def _next_line(stream: BufferedIOBase) -> bytes:
    line = stream.readline(MAX_LINE_BYTES + 1)
    if len(line) <= MAX_LINE_BYTES:
        return line
    while line and not line.endswith(b"\n"):
        line = stream.readline(MAX_LINE_BYTES)
    raise InvalidPost(f"longer than {MAX_LINE_BYTES // 2**20} MB")


def _parse(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise InvalidPost(f"not JSON: {cause} at column {error.colno}") from None
    except RecursionError:
        raise InvalidPost("the JSON is nested too deeply") from None
    except ValueError:
        raise InvalidPost("the JSON holds a number that is too long") from None
