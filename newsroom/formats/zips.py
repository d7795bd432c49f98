"""Opening a zip file within limits."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from newsroom.formats.budget import spend
from newsroom.formats.unpacking import HEAD_BYTES, UnreadableFile, check_size

ZIP_MAGIC = b"PK\x03\x04"
MAX_COPIED_BYTES = 2**30  # of one that comes gzipped or through a pipe
_FIRST_NAME_AT = 30
_OFFICE_PARTS = (b"[Content_Types]", b"_rels/", b"xl/", b"docProps/")


class LimitedZip(zipfile.ZipFile):
    def __init__(self, file: IO[bytes], max_directory_bytes: int, too_many_files: str) -> None:
        self.packed_bytes = file.seek(0, io.SEEK_END)
        super().__init__(_CappedReads(file, max_directory_bytes, too_many_files))

    def check_parts(self, parts: Sequence[zipfile.ZipInfo], max_bytes: int) -> None:
        """Call it before reading them."""
        check_size(sum(part.file_size for part in parts), self.packed_bytes, max_bytes)
        # zipfile unpacks the other methods without any limit on the output.
        if any(p.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for p in parts):
            raise ValueError("an unusual compression method")


@contextmanager
def seekable_zip(file: IO[bytes], content: io.BufferedReader) -> Iterator[IO[bytes]]:
    """A zip file is read from its end. `content` is what `unpack` made of `file`."""
    if file.seekable() and _head(file).startswith(ZIP_MAGIC):
        yield file
        return
    with TemporaryFile() as copy:
        while chunk := content.read(HEAD_BYTES):
            check_size(copy.tell(), copy.tell(), MAX_COPIED_BYTES)
            copy.write(chunk)
        yield copy


def is_office_file(file: IO[bytes]) -> bool:
    """By the name of the first file in it."""
    return _head(file)[_FIRST_NAME_AT:].startswith(_OFFICE_PARTS)


def _head(file: IO[bytes]) -> bytes:
    position = file.tell()
    file.seek(0)
    head = file.read(64)
    file.seek(position)
    return head


class _CappedReads:
    """zipfile fetches an archive's list of files in one read, and makes an object for each."""

    def __init__(self, file: IO[bytes], limit: int, refusal: str) -> None:
        self._file, self._limit, self._refusal = file, limit, refusal
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        spend()
        if size > self._limit:
            raise UnreadableFile(self._refusal)
        return self._file.read(size)
