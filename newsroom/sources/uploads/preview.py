"""The first posts of an upload, as they would be stored."""

from dataclasses import dataclass, field
from itertools import islice

from newsroom.formats.unpacking import UnreadableFile
from newsroom.posts.events import Repost, post_in
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files.columns import Header, UnclearColumns
from newsroom.sources.files.entries import Entry, Found, RowLocation, RowNote
from newsroom.sources.files.formats import Format, open_posts
from newsroom.sources.models import Upload
from newsroom.sources.uploads.storage import open_upload

SHOWN = 12
LOOKED_AT = 1_000  # a recorded stream may begin with nothing but likes


@dataclass(frozen=True, slots=True)
class Line:
    where: RowLocation
    post: IncomingPost | None = None
    repost: bool = False
    note: str = ""
    problem: str = ""


@dataclass(frozen=True, slots=True)
class UploadPreview:
    format: Format | None = None
    header: Header | None = None
    lines: list[Line] = field(default_factory=list)
    failure: str = ""

    @property
    def needs_text_column(self) -> bool:
        return self.header is not None and "text" not in self.header.columns

    @property
    def can_import(self) -> bool:
        return self.format is not None

    @property
    def can_be_lines(self) -> bool:
        return self.format in (Format.DELIMITED, Format.LINES) or self.needs_text_column


def preview_of(upload: Upload) -> UploadPreview:
    try:
        with open_posts(open_upload(upload), upload.layout, labels=bool(upload.labels)) as opened:
            lines = filter(None, map(_line, islice(opened.entries, LOOKED_AT)))
            return UploadPreview(opened.format, opened.header, list(islice(lines, SHOWN)))
    except UnclearColumns as error:
        return UploadPreview(header=error.header)
    except UnreadableFile as error:
        return UploadPreview(failure=str(error))


def _line(entry: Entry) -> Line | None:
    if isinstance(entry, Found):
        repost = isinstance(entry.event, Repost)
        return Line(entry.where, post_in(entry.event), repost) if entry.is_post else None
    if isinstance(entry, RowNote):
        return Line(entry.where, note=entry.text)
    return Line(entry.where, problem=entry.cause)
