"""Posts as Bluesky's API gives them: in a search, a feed, a thread or a list of records."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from newsroom.posts.incoming import Media
from newsroom.sources.networks import bluesky
from newsroom.sources.networks.record import Reading, Record


def recognises(record: dict[str, Any]) -> bool:
    item = record.get("thread", record)
    view = item.get("post", item) if isinstance(item, dict) else None
    return (
        isinstance(view, dict)
        and f"/{bluesky.POSTS}/" in str(view.get("uri"))
        and isinstance(view.get("record", view.get("value")), dict)
    )


def read(record: Record, server: str) -> Iterator[Reading]:
    item = record.child("thread") or record
    view = item.child("post") or item
    if not view.has("record", "value"):  # blocked or deleted
        return
    uri, author = view.id("uri"), view.child("author")
    did, key = uri.removeprefix("at://").partition("/")[0], uri.rpartition("/")[2]
    seen_at = view.time("indexedAt") or view.time("indexed_at")
    post = bluesky.read_post(view.child("record", "value"), uri, did, key, seen_at)
    labels = {label.text("val") for label in view.children("labels")}
    yield replace(
        post,
        author_handle=author.text("handle"),
        author_name=author.text("displayName", "display_name"),
        author_created_at=author.time("createdAt"),
        media=post.media or tuple(_media(view.child("embed"))),
        sensitive=post.sensitive or not labels.isdisjoint(bluesky.SENSITIVE),
        repost_count=view.count("repostCount", "repost_count"),
    )
    for reply in item.children("replies"):
        yield from read(reply, server)


def _media(embed: Record) -> Iterator[Media]:
    embed = embed.child("media") or embed
    for image in embed.children("images"):
        yield Media("image", image.text("fullsize"), image.text("thumb"))
    if playlist := embed.text("playlist"):
        yield Media("video", playlist, embed.text("thumbnail"))
