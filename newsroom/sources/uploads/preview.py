"""The first posts of an upload, as they would be stored."""

from dataclasses import dataclass, field, replace
from itertools import islice

from newsroom.formats.budget import OverBudget, reading_budget
from newsroom.formats.unpacking import UnreadableFile
from newsroom.posts.choices import VERDICTS
from newsroom.posts.events import Repost, embedded_post
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files.columns import Header, UnclearColumns
from newsroom.sources.files.entries import Entry, ReadEvent, RowLocation, RowNote
from newsroom.sources.files.formats import FileFormat, NotPosts, open_posts
from newsroom.sources.models import Upload
from newsroom.sources.uploads.storage import open_upload

MAX_LINES = 12
MAX_COLUMNS_OFFERED = 200
MAX_ENTRIES = 1_000  # a recorded stream may begin with nothing but likes


@dataclass(frozen=True, slots=True)
class Line:
    where: RowLocation
    post: IncomingPost | None = None
    repost: bool = False
    note: str = ""
    problem: str = ""

    @property
    def label(self) -> str:
        return str(VERDICTS[self.post.label]) if self.post and self.post.label else ""


@dataclass(frozen=True, slots=True)
class UploadPreview:
    format: FileFormat | None = None
    header: Header | None = None
    lines: list[Line] = field(default_factory=list)
    failure: str = ""
    looks_like_code: bool = False
    truncated: bool = False  # the reading budget ran out

    @property
    def needs_text_column(self) -> bool:
        return self.header is not None and "text" not in self.header.columns

    @property
    def columns(self) -> list[tuple[int, str, str]]:
        """The number, name and example of the first columns, and of any others in use."""
        if not (header := self.header):
            return []
        first = range(min(len(header.names), MAX_COLUMNS_OFFERED))
        indexes = sorted({*first, *header.columns.values()})
        return [(i + 1, header.names[i][:100], header.examples[i][:100]) for i in indexes]

    @property
    def can_import(self) -> bool:
        return self.format is not None or self.truncated

    @property
    def can_be_lines(self) -> bool:
        unclear = self.needs_text_column or self.looks_like_code
        return unclear or self.format in (FileFormat.DELIMITED, FileFormat.LINES)


def preview_of(upload: Upload) -> UploadPreview:
    preview = UploadPreview()
    file, labels = open_upload(upload), bool(upload.labels)
    try:
        with reading_budget(), open_posts(file, upload.layout, labels=labels) as opened:
            preview = UploadPreview(opened.format, opened.header)
            lines = filter(None, map(_line, islice(opened.entries, MAX_ENTRIES)))
            for line in islice(lines, MAX_LINES):
                preview.lines.append(line)
    except OverBudget:
        return replace(preview, truncated=True)
    except UnclearColumns as error:
        return UploadPreview(header=error.header)
    except UnreadableFile as error:
        return UploadPreview(failure=str(error), looks_like_code=isinstance(error, NotPosts))
    return preview


def _line(entry: Entry) -> Line | None:
    if isinstance(entry, ReadEvent):
        repost = isinstance(entry.event, Repost)
        return Line(entry.where, embedded_post(entry.event), repost) if entry.is_post else None
    if isinstance(entry, RowNote):
        return Line(entry.where, note=entry.text)
    return Line(entry.where, problem=entry.cause)
