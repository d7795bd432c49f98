"""Streaming the XML files inside an xlsx archive, in bounded memory whatever they hold."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, NoReturn
from xml.parsers import expat

from django.utils.translation import gettext as _

from newsroom.formats.budget import spend
from newsroom.formats.unpacking import UnreadableFile, check_size

MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_DIRECTORY_BYTES = 2**21  # the archive's list of files: about 25,000 of them
MAX_TEXT_LENGTH = 2**20  # of an element's text, and in bytes of a tag or comment
MAX_DEPTH = 100
MAX_NAMES_LENGTH = 2**16  # of all distinct element and attribute names, which expat never frees
CHUNK_BYTES = 2**14


class Element(NamedTuple):
    name: str  # without its namespace prefix
    parent: str
    attributes: dict[str, str]
    text: str  # after its last child, if it has any


class WorkbookArchive:
    def __init__(self, file: IO[bytes]) -> None:
        self._packed = file.seek(0, io.SEEK_END)
        self._unpacked = 0
        self._zip = zipfile.ZipFile(_CappedReads(file))
        parts = self._zip.infolist()
        check_size(sum(part.file_size for part in parts), self._packed, MAX_WORKBOOK_BYTES)
        # zipfile unpacks the other methods without any limit on the output.
        if any(p.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for p in parts):
            raise ValueError("not an xlsx compression method")

    def elements(self, path: str) -> Iterator[Element]:
        """Each element as it ends, so children come before their parent."""
        parser = _PartParser()
        with self._zip.open(path) as part:
            while chunk := part.read(CHUNK_BYTES):
                spend()
                self._unpacked += len(chunk)  # many sheets may name the same part
                check_size(self._unpacked, self._packed, MAX_WORKBOOK_BYTES)
                yield from parser.feed(chunk)
        yield from parser.feed(b"")


def refuse_long_text() -> NoReturn:
    message = _("A cell or row of the workbook has more than {limit:,} characters.")
    raise UnreadableFile(message.format(limit=MAX_TEXT_LENGTH))


class _CappedReads:
    """zipfile fetches an archive's list of files in one read, and makes an object for each."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        spend()
        if size > MAX_DIRECTORY_BYTES:
            raise UnreadableFile(_("The workbook has too many sheets, styles or pictures."))
        return self._file.read(size)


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
