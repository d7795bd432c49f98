"""Files stored in the database as rows with a `content` column, in the order of their ids."""

import io
from bisect import bisect_right
from itertools import accumulate
from typing import IO, Any

from django.db.models import Manager
from django.db.models.functions import Length

CHUNK_BYTES = 2**20  # one INSERT each, so that a large file does not hold SQLite's write lock


def write_chunks(rows: Manager[Any], file: IO[bytes]) -> int:
    """Store the file in a related manager such as `upload.pieces`, and return its size."""
    size = 0
    while content := file.read(CHUNK_BYTES):
        rows.create(content=content)
        size += len(content)
    return size


def open_chunks(rows: Manager[Any]) -> io.BufferedReader:
    """A seekable file that fetches one row at a time. Reading a deleted row raises DoesNotExist."""
    return io.BufferedReader(_ChunkReader(rows))


class _ChunkReader(io.RawIOBase):
    def __init__(self, rows: Manager[Any]) -> None:
        lengths = dict(rows.order_by("id").values_list("id", Length("content")))
        self._contents = rows.values_list("content", flat=True)
        self._ids = list(lengths)
        self._offsets = [0, *accumulate(lengths.values())]
        self._position = 0
        self._loaded, self._chunk = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._offsets[-1])[whence]
        if position < 0:
            raise OSError("Cannot seek before the start of a file.")
        self._position = position
        return position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        index = bisect_right(self._offsets, self._position) - 1
        if index == len(self._ids):
            return 0
        if index != self._loaded:
            self._loaded, self._chunk = index, bytes(self._contents.get(id=self._ids[index]))
        start = self._position - self._offsets[index]
        content = self._chunk[start : start + len(buffer)]
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
