"""The first posts of an upload, as they would be stored."""

from dataclasses import dataclass, field
from itertools import islice

from newsroom.config.unpacking import UnreadableFile
from newsroom.posts.events import Repost, post_in
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files.columns import Header, UnclearColumns
from newsroom.sources.files.entries import Entry, Found, Note, Where
from newsroom.sources.files.formats import Format, open_posts
from newsroom.sources.models import Upload
from newsroom.sources.uploads.keeping import kept_file

SHOWN = 12
LOOKED_AT = 1_000  # a recorded stream may begin with nothing but likes


@dataclass(frozen=True, slots=True)
class Line:
    where: Where
    post: IncomingPost | None = None
    repost: bool = False
    note: str = ""
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Preview:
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


def preview_of(upload: Upload) -> Preview:
    try:
        with open_posts(kept_file(upload), upload.layout, labels=bool(upload.labels)) as opened:
            lines = filter(None, map(_line, islice(opened.entries, LOOKED_AT)))
            return Preview(opened.format, opened.header, list(islice(lines, SHOWN)))
    except UnclearColumns as error:
        return Preview(header=error.header)
    except UnreadableFile as error:
        return Preview(failure=str(error))


def _line(entry: Entry) -> Line | None:
    if isinstance(entry, Found):
        repost = isinstance(entry.event, Repost)
        return Line(entry.where, post_in(entry.event), repost) if entry.is_post else None
    if isinstance(entry, Note):
        return Line(entry.where, note=entry.text)
    return Line(entry.where, problem=entry.cause)
