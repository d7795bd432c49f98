"""The events that a source reports besides new posts: edits, reposts and deletions."""

from dataclasses import dataclass
from datetime import datetime

from newsroom.posts.incoming import IncomingPost, check_id


@dataclass(frozen=True, slots=True)
class Edit:
    post: IncomingPost  # the new version, under the id of the first
    edited_at: datetime | None  # so that an older version never replaces a newer

    def __post_init__(self) -> None:
        check_id(self.post.id)


@dataclass(frozen=True, slots=True)
class Repost:
    network: str
    id: str  # the repost's own, so that it counts once
    original_id: str  # empty where a file names the original only by its author and text
    original: IncomingPost | Edit | None = None  # where the service sends it along

    def __post_init__(self) -> None:
        check_id(self.id)
        check_id(self.original_id)


@dataclass(frozen=True, slots=True)
class Deletion:
    network: str
    id: str  # the post's id or one of its aliases

    def __post_init__(self) -> None:
        check_id(self.id)


@dataclass(frozen=True, slots=True)
class AuthorGone:
    """An account was closed or taken down, and its posts with it."""

    network: str
    author: str

    def __post_init__(self) -> None:
        check_id(self.author)


Event = IncomingPost | Edit | Repost | Deletion | AuthorGone


def embedded_post(event: Event | None) -> IncomingPost | None:
    """The text that an event carries, if any: for a repost, its original."""
    match event:
        case IncomingPost():
            return event
        case Edit():
            return event.post
        case Repost():
            return embedded_post(event.original)
    return None
