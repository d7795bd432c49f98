"""What X's two API versions have in common."""

from dataclasses import replace
from xml.sax.saxutils import unescape

from newsroom.posts.events import Edit
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.sources.networks.record import Record

NETWORK = "x"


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
