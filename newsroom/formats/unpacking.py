"""Decompressing and decoding a file as a stream, within size limits."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from typing import IO

import chardet

from newsroom.formats.budget import spend
from newsroom.formats.messages import Translatable as _

MAX_UNPACKED_BYTES = 20 * 2**30
MAX_EXPANSION = 500  # posts pack to about a tenth; only padding does this well
ALWAYS_UNPACKED_BYTES = 32 * 2**20
MAX_LINE_LENGTH = 16 * 2**20  # characters
HEAD_BYTES = 2**20
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc-jp")
GZIP_MAGIC = b"\x1f\x8b"

_UNDECODED = re.compile("[\udc80-\udcff]")


class UnreadableFile(ValueError):
    """Nothing more can be read. The message names the cause, for whoever sent the file."""


def unpack(file: IO[bytes]) -> io.BufferedReader:
    """The content, gunzipped if need be. `peek` shows its head, even if `file` is a pipe."""
    stream: io.BufferedReader = io.BufferedReader(_LimitedStream(file.read), HEAD_BYTES)
    if stream.peek().startswith(GZIP_MAGIC):
        unpacked = _LimitedStream(gzip.GzipFile(fileobj=stream).read1, packed=stream.tell)
        return io.BufferedReader(unpacked, HEAD_BYTES)
    return stream


def check_size(unpacked: int, packed: int, limit: int) -> None:
    if unpacked > limit:
        message = _("The file holds more than {limit} GB. Split it into smaller ones.")
        raise UnreadableFile(message.format(limit=limit // 2**30))
    if unpacked > max(ALWAYS_UNPACKED_BYTES, packed * MAX_EXPANSION):
        message = _("The file unpacks to over {times} times its size, which no real one does.")
        raise UnreadableFile(message.format(times=MAX_EXPANSION))


class TextReader:
    """Line ends are kept as written. Check whatever is read with `line_problem`."""

    def __init__(self, content: io.BufferedReader) -> None:
        head = content.peek()
        encoding = chardet.detect(
            head, max_bytes=HEAD_BYTES, include_encodings=ENCODINGS, no_match_encoding="utf-8"
        )["encoding"]
        if not encoding:
            raise UnreadableFile(_("This is not text or an xlsx workbook. Save it as CSV or xlsx."))
        self.head = head.decode(encoding, "replace")
        self.stream = io.TextIOWrapper(content, encoding, "surrogateescape", newline="")

    def read(self, size: int, *, line: bool = False) -> str:
        try:
            text = self.stream.readline(size) if line else self.stream.read(size)
        except UnicodeDecodeError:
            raise UnreadableFile(_("The file is cut off or damaged from here on.")) from None
        spend(len(text))
        return text

    def lines(self) -> Iterator[str]:
        """An overlong line is truncated to one character past the limit."""
        while line := self.read(MAX_LINE_LENGTH + 1, line=True):
            yield line
            while len(line) > MAX_LINE_LENGTH and not line.endswith(("\n", "\r")):
                line = self.read(MAX_LINE_LENGTH + 1, line=True)


def line_problem(line: str) -> str:
    if len(line) > MAX_LINE_LENGTH:
        return _("longer than {limit:,} characters").format(limit=MAX_LINE_LENGTH)
    if _UNDECODED.search(line):
        return _("has bytes that do not fit the file's encoding; save the file as UTF-8")
    return ""


class _LimitedStream(io.RawIOBase):
    """Fills each buffer, stops at the size limit, and returns what precedes any damage."""

    def __init__(
        self, read: Callable[[int], bytes], packed: Callable[[], int] | None = None
    ) -> None:
        self._read = read
        self._packed = packed or self.tell
        self._total = 0
        self._damaged = False

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._total

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        spend()
        filled = 0
        try:
            while not self._damaged and (chunk := self._read(len(buffer) - filled)):
                buffer[filled : filled + len(chunk)] = chunk
                if (filled := filled + len(chunk)) == len(buffer):
                    break
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self._damaged = True
        if self._damaged and not filled:
            raise UnreadableFile(_("The gzip file is cut off or damaged from here on."))
        self._total += filled
        check_size(self._total, self._packed(), MAX_UNPACKED_BYTES)
        return filled
