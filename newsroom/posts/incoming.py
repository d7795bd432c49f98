"""`IncomingPost`, the value to which every source converts its posts, and its limits."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from classifier.labels import Category, Reason, Verdict
from newsroom.formats.messages import Translatable as _

MAX_TEXT_LENGTH = 30_000  # code points; the longest posts on X have 25,000
MAX_ID_LENGTH = 500
MAX_NAME_LENGTH = 200
MAX_NETWORK_LENGTH = 32
MAX_URL_LENGTH = 2_000
MAX_MEDIA = 20  # any more are left out; Misskey allows 16
CONTENT_ID_LENGTH = 24
UNKNOWN_NETWORK = "other"
# The networks of RSS and Atom items: from authorities and operators, and from news outlets.
FEED_NETWORKS = OFFICIAL_FEED, NEWS_FEED = "official-feed", "news-feed"
# Programs write "no time" as year 1, 1899, 1970 or 9999. No post is dated outside these years.
PLAUSIBLE_YEARS = range(1980, 2200)


class InvalidPost(ValueError):
    """The message names the cause, for whoever sent the post."""


def is_plausible_time(time: datetime) -> bool:
    return time.year in PLAUSIBLE_YEARS


def check_id(id: str) -> None:
    if len(id) > MAX_ID_LENGTH or not id.isprintable():
        raise InvalidPost(
            _("an id must be up to {limit} printable characters").format(limit=MAX_ID_LENGTH)
        )


@dataclass(frozen=True, slots=True)
class Media:
    kind: Literal["image", "video"]
    url: str
    preview_url: str = ""


@dataclass(frozen=True, slots=True)
class IncomingPost:
    """Raises `InvalidPost` past a limit. Without an id, it gets one from its content."""

    text: str
    id: str = ""
    network: str = UNKNOWN_NETWORK
    created_at: datetime | None = None  # with a zone
    author: str = ""  # the handle, without @
    author_handle: str = ""  # only where `author` is an id, as on Bluesky
    author_name: str = ""
    author_created_at: datetime | None = None
    author_location: str = ""  # as their profile states it; cut to fit
    url: str = ""
    reply_to: str = ""  # the id or an alias of the post that it answers or quotes, in its network
    media: tuple[Media, ...] = ()
    sensitive: bool = False
    lat: float | None = None
    lon: float | None = None
    repost_count: int = 0
    language: str = ""  # as its service declares it; not stored
    aliases: tuple[str, ...] = ()  # other ids by which a repost or a deletion may name it
    source: str = field(default="", compare=False)  # only from an export, which names the first
    # Only a labelled file has these.
    label: Verdict | None = None
    category: Category | None = None
    reason: Reason | None = None

    def __post_init__(self) -> None:
        for name, limit in (
            ("text", MAX_TEXT_LENGTH),
            ("id", MAX_ID_LENGTH),
            ("network", MAX_NETWORK_LENGTH),
            ("author", MAX_NAME_LENGTH),
            ("author_handle", MAX_NAME_LENGTH),
            ("author_name", MAX_NAME_LENGTH),
            ("url", MAX_URL_LENGTH),
        ):
            if (length := len(getattr(self, name))) > limit:
                fault = _('"{name}" has {length:,} characters; the limit is {limit:,}')
                raise InvalidPost(fault.format(name=name, length=length, limit=limit))
        for alias in self.aliases:
            check_id(alias)
        # What surrounds a post is not worth losing the post for.
        if len(self.reply_to) > MAX_ID_LENGTH or not self.reply_to.isprintable():
            object.__setattr__(self, "reply_to", "")
        if len(self.author_location) > MAX_NAME_LENGTH:
            object.__setattr__(self, "author_location", self.author_location[:MAX_NAME_LENGTH])
        for name in ("created_at", "author_created_at"):
            if (given := getattr(self, name)) and not is_plausible_time(given):
                object.__setattr__(self, name, None)
        if not self.id:
            object.__setattr__(self, "id", content_id(self))


def content_id(post: IncomingPost, number: str = "", at: datetime | None = None) -> str:
    """From author, time, text, link and pictures, and the `number` of its row if that counts.

    `at` stands in for the post's own time.
    """
    at = at or post.created_at
    time = at.astimezone(UTC).isoformat() if at else ""
    rest = filter(None, (post.url, *[item.url for item in post.media[:MAX_MEDIA]], number))
    content = "\n".join((post.author, time, post.text, *rest)).encode(errors="replace")
    return hashlib.blake2b(content, digest_size=CONTENT_ID_LENGTH // 2).hexdigest()


def has_content_id(post: IncomingPost) -> bool:
    """Whether it came without an id."""
    return len(post.id) == CONTENT_ID_LENGTH and post.id == content_id(post)
