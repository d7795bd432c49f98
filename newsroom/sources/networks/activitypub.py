"""An activity or a note of ActivityPub, as in the `outbox.json` of a Mastodon archive."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from newsroom.posts.events import Edit, Repost
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.links import read_link
from newsroom.sources.networks.mastodon import NETWORK, plain_text
from newsroom.sources.networks.record import NotPublic, Reading, Record

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


def recognises(record: dict[str, Any]) -> bool:
    if record.get("type") in ("Create", "Announce"):
        return "object" in record
    return record.get("type") in ("Note", "Question") and "attributedTo" in record


def read(record: Record, server: str) -> Iterator[Reading]:
    inner = record.members.get("object", record.members)
    note = Record(inner if isinstance(inner, dict) else {"id": inner})
    if _PUBLIC.isdisjoint(_audience(note) or _audience(record)):
        raise NotPublic
    if record.text("type") == "Announce":
        yield Repost(NETWORK, record.id("id"), note.id("id"))
        return
    id, warning = note.id("id"), note.text("summary")
    link = read_link(note.text("url")) or read_link(id)
    post = IncomingPost(
        text=f"{warning}\n\n{plain_text(note.text('content'))}".strip(),
        id=id,
        network=NETWORK,
        created_at=note.time("published") or record.time("published"),
        author=link.author if link else "",
        url=note.text("url", "id"),
        reply_to=note.text("inReplyTo", "quote", "quoteUrl"),
        media=tuple(
            Media("image" if kind == "image" else "video", _address(id, item.text("url")))
            for item in note.children("attachment")
            if (kind := item.text("mediaType").partition("/")[0]) in ("image", "video")
        ),
        sensitive=note.flag("sensitive") or bool(warning),
    )
    yield Edit(post, edited_at) if (edited_at := note.time("updated")) else post


def _audience(record: Record) -> set[str]:
    named = [record.members.get(name) or [] for name in ("to", "cc")]
    return {str(each) for one in named for each in (one if isinstance(one, list) else [one])}


def _address(post_id: str, url: str) -> str:
    """An archive names its own copy of a file. A server usually has it under /system."""
    try:
        return urljoin(post_id, f"/system{url}" if url.startswith("/media_attachments/") else url)
    except ValueError:
        return ""
