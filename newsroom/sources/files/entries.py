"""The options for reading a file, and the entries that reading yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo

from newsroom.formats.messages import Translatable as _
from newsroom.posts.events import Edit, Event, Repost
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources.networks import bluesky


@dataclass(frozen=True, slots=True)
class Layout:
    """Only needed where the content does not settle it."""

    # For a key of a post: a column's name or its number from 1, or "" for none.
    columns: Mapping[str, str] = field(default_factory=dict)
    no_header: bool = False
    lines: bool = False  # every line is a post, whatever it looks like
    zone: tzinfo | None = None  # of times that state none


@dataclass(frozen=True, slots=True)
class ReadOptions:
    zone: tzinfo | None = None
    labels: bool = False  # read label, category and reason
    keep_blank: bool = False  # accept an empty text


@dataclass(frozen=True, slots=True)
class RowLocation:
    number: int
    item: int = 0  # in a JSON array or a page of results
    sheet: str | None = None  # None outside tables
    part: str = ""  # the file in an archive

    def __str__(self) -> str:
        if self.sheet is not None:
            place = _("{sheet}, row {number}") if self.sheet else _("row {number}")
        else:
            place = _("line {number}, item {item}") if self.item else _("line {number}")
        place = place.format(number=self.number, item=self.item, sheet=self.sheet)
        return _("{file}, {place}").format(file=self.part, place=place) if self.part else place


@dataclass(frozen=True, slots=True)
class ReadEvent:
    where: RowLocation
    event: Event
    loose_id: bool = False  # another post may have it too: see `row_ids`
    rounded_id: float = 0  # what a spreadsheet left of the id that it had

    @property
    def is_post(self) -> bool:
        """A repost is a post of its own, except on Bluesky, where it is a mere pointer."""
        if isinstance(self.event, Repost):
            return self.event.network != bluesky.NETWORK
        return isinstance(self.event, IncomingPost | Edit)


@dataclass(frozen=True, slots=True)
class Rejected:
    where: RowLocation
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


@dataclass(frozen=True, slots=True)
class RowNote:
    """Something that was passed over or assumed, which whoever sent the file should know."""

    where: RowLocation
    text: str


Entry = ReadEvent | Rejected | RowNote


def entry_for(where: RowLocation, reading: Event | InvalidPost) -> Entry:
    if isinstance(reading, InvalidPost):
        return Rejected(where, str(reading))
    return ReadEvent(where, reading)
