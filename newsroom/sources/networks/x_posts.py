"""What X's two API versions have in common."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from xml.sax.saxutils import unescape

from newsroom.posts.events import Edit, Repost
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.sources.networks.record import Record

NETWORK = "x"
TIME_LAYOUT = "%a %b %d %H:%M:%S %z %Y"  # of API v1.1

_FIRST_SNOWFLAKE_MS = 1_288_834_974_657
_TYPED_REPOST = re.compile(r"RT @(\w{1,50})[:：] ?", re.ASCII)


def plain_text(escaped: str) -> str:
    """X escapes only these three, so `html.unescape` would spoil a typed &copy."""
    return unescape(escaped)


def page(author: str, id: str) -> str:
    return f"https://x.com/{author or 'i'}/status/{id}"


def attachment(still: str, variants: list[Record]) -> Media:
    """A video's best MP4, or else the picture."""
    videos = [variant for variant in variants if variant.text("content_type") == "video/mp4"]
    if best := max(videos, key=lambda video: video.count("bit_rate", "bitrate"), default=None):
        return Media("video", best.text("url"), still)
    return Media("image", still)


def versioned(post: IncomingPost, history: list[object]) -> IncomingPost | Edit:
    """X gives every edit a new id. Here a post keeps its first, and the others are aliases."""
    first, *later = [str(id) for id in history] or [post.id]
    if not later:
        return post
    known_as = replace(post, id=first, aliases=tuple(later))
    return known_as if post.id == first else Edit(known_as, post.created_at)


def time_in(id: str) -> datetime | None:
    """Since late 2010, an id on X begins with its time."""
    if not (id.isdecimal() and 15 <= len(id) <= 19):
        return None
    return datetime.fromtimestamp(((int(id) >> 22) + _FIRST_SNOWFLAKE_MS) / 1000, UTC)


def typed_repost(post: IncomingPost) -> Repost | None:
    """Archives and tables write a repost as `RT @author: text`, without the original's id."""
    if not (prefix := _TYPED_REPOST.match(post.text)):
        return None
    return Repost(NETWORK, post.id, "", original_of(post, prefix[1], post.text[prefix.end() :]))


def original_of(repost: IncomingPost, author: str, text: str) -> IncomingPost:
    """With what a repost's row says of its original, and not of the one who reposted."""
    shared = ("media", "sensitive", "repost_count", "label", "category", "reason")
    return IncomingPost(
        text, network=NETWORK, author=author, **{name: getattr(repost, name) for name in shared}
    )
