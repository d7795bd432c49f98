"""Streaming the XML files inside an xlsx archive, in bounded memory whatever they hold."""

import re
from collections.abc import Iterator
from html import unescape
from typing import IO, Any, NamedTuple, NoReturn
from xml.parsers import expat

from newsroom.formats.budget import spend
from newsroom.formats.messages import Translatable as _
from newsroom.formats.unpacking import UnreadableFile, check_size
from newsroom.formats.zips import LimitedZip

MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_DIRECTORY_BYTES = 2**21  # the archive's list of files: about 25,000 of them
MAX_TEXT_LENGTH = 2**20  # of an element's text, and in bytes of a tag or comment
MAX_DEPTH = 100
MAX_NAMES_LENGTH = 2**16  # of all distinct element and attribute names, which expat never frees
CHUNK_BYTES = 2**14

_ATTRIBUTE = re.compile(r'\b(\w{1,20})="([^"]*)"')  # its name without the prefix


class Element(NamedTuple):
    name: str  # without its namespace prefix
    parent: str
    attributes: dict[str, str]
    text: str  # after its last child, if it has any


class WorkbookArchive:
    def __init__(self, file: IO[bytes]) -> None:
        too_many = _("The workbook has too many sheets, styles or pictures.")
        self._zip = LimitedZip(file, MAX_DIRECTORY_BYTES, too_many)
        self._zip.check_parts(self._zip.infolist(), MAX_WORKBOOK_BYTES)
        self._unpacked = 0

    def size(self, path: str) -> int:
        """Unpacked; 0 if there is no such part."""
        try:
            return self._zip.getinfo(path).file_size
        except KeyError:
            return 0

    def elements(self, path: str) -> Iterator[Element]:
        """Each element as it ends, so children come before their parent."""
        parser = _PartParser()
        for chunk in self._chunks(path):
            yield from parser.feed(chunk)
        yield from parser.feed(b"")

    def tags(self, path: str, *names: str) -> Iterator[tuple[str, dict[str, str]]]:
        """The attributes of the elements so named, found many times faster than by parsing."""
        tag = re.compile(rf"<(?:\w{{1,20}}:)?({'|'.join(names)})\s([^<>]*)>".encode())
        rest = b""
        for chunk in self._chunks(path):
            whole, bracket, unended = (rest + chunk).rpartition(b">")
            rest = unended[-CHUNK_BYTES:]
            for found in tag.finditer(whole + bracket):
                pairs = _ATTRIBUTE.findall(found[2].decode(errors="replace"))
                yield found[1].decode(), {name: unescape(value) for name, value in pairs}

    def _chunks(self, path: str) -> Iterator[bytes]:
        with self._zip.open(path) as part:
            while chunk := part.read(CHUNK_BYTES):
                spend()
                self._unpacked += len(chunk)  # many sheets may name the same part
                check_size(self._unpacked, self._zip.packed_bytes, MAX_WORKBOOK_BYTES)
                yield chunk


def refuse_long_text() -> NoReturn:
    message = _("A cell or row of the workbook has more than {limit:,} characters.")
    raise UnreadableFile(message.format(limit=MAX_TEXT_LENGTH))


class _PartParser:
    """Builds no tree, so that memory does not grow with the elements that have been read."""

    def __init__(self) -> None:
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._add_text
        self._expat.StartDoctypeDeclHandler = self._refuse_doctype
        self._open: list[tuple[str, dict[str, str]]] = [("", {})]
        self._ended: list[Element] = []
        self._text = ""
        self._names: set[str] = set()
        self._names_length = self._bytes_fed = 0

    def feed(self, chunk: bytes) -> list[Element]:
        """An empty chunk ends the document."""
        self._ended = []
        self._expat.Parse(chunk, not chunk)
        self._bytes_fed += len(chunk)
        if self._bytes_fed - self._expat.CurrentByteIndex > MAX_TEXT_LENGTH and chunk:
            raise ValueError("a tag or comment is too long")
        return self._ended

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name not in self._names or not self._names.issuperset(attributes):
            new = {name, *attributes} - self._names
            self._names |= new
            self._names_length += sum(map(len, new))
        if len(self._open) > MAX_DEPTH or self._names_length > MAX_NAMES_LENGTH:
            raise ValueError("too deep, or too many names")
        self._open.append((name.rpartition(":")[2], attributes))
        self._text = ""

    def _end(self, _name: str) -> None:
        name, attributes = self._open.pop()
        self._ended.append(Element(name, self._open[-1][0], attributes, self._text))
        self._text = ""

    def _add_text(self, text: str) -> None:
        self._text += text
        if len(self._text) > MAX_TEXT_LENGTH:
            refuse_long_text()

    def _refuse_doctype(self, *_details: Any) -> NoReturn:
        raise ValueError("a DOCTYPE can define entities that expand without limit")
