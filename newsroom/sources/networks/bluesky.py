"""Bluesky's Jetstream, versions 1 and 2."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from newsroom.formats.messages import Translatable as _
from newsroom.posts.events import AuthorGone, Deletion, Edit, Repost
from newsroom.posts.incoming import MAX_ID_LENGTH, IncomingPost, InvalidPost, Media
from newsroom.sources.networks.record import Reading, Record

NETWORK = "bluesky"
POSTS = "app.bsky.feed.post"
REPOSTS = "app.bsky.feed.repost"
DID = "did:[a-z]+:[A-Za-z0-9._:%-]*[A-Za-z0-9._-]"  # a pattern

_GONE = {"deleted", "deactivated", "takendown", "suspended"}
SENSITIVE = {"porn", "sexual", "nudity", "graphic-media"}


def recognises(record: dict[str, Any]) -> bool:
    event = record.get("payload") if record.get("$type") == "message" else record
    return (
        isinstance(event, dict)
        and "text" not in event
        and "did" in event
        and ("time_us" in event or "seq" in event)
    )


def read(record: Record, server: str) -> Iterator[Reading]:
    event = record.child("payload") or record
    did = event.id("did")
    # Version 1 nests what version 2 lays flat.
    if (event.child("account") or event).text("status") in _GONE:
        yield AuthorGone(NETWORK, did)
    commit = event.child("commit") or event
    collection, operation = commit.text("collection"), commit.text("operation")
    if collection not in (POSTS, REPOSTS):
        return
    uri = f"at://{did}/{collection}/{commit.id('rkey')}"
    if collection == REPOSTS:
        if operation == "create":
            yield Repost(NETWORK, uri, commit.child("record").child("subject").id("uri"))
    elif operation == "delete":
        yield Deletion(NETWORK, uri)
    else:
        seen_at = time_of(record)
        post = read_post(commit.child("record"), uri, did, commit.id("rkey"), seen_at)
        yield Edit(post, seen_at) if operation == "update" else post


def time_of(record: Record) -> datetime | None:
    """When Jetstream saw the event."""
    event = record.child("payload") or record
    if not (microseconds := event.integer("time_us")):
        return event.time("time")
    if not 0 < microseconds < 10**17:
        raise InvalidPost(_('"time_us" is not a time'))
    return datetime.fromtimestamp(microseconds / 1e6, UTC)


def read_post(post: Record, uri: str, did: str, key: str, seen_at: datetime | None) -> IncomingPost:
    times = [seen_at]
    with suppress(InvalidPost):  # the author's app declares it, so it may be anything
        times.append(post.time("createdAt") or post.time("created_at"))
    labels = {label.text("val") for label in post.child("labels").children("values")}
    languages = [str(language) for language in post.values("langs")]
    return IncomingPost(
        text=_with_whole_links(post) if post.text("text").strip() else _card(post.child("embed")),
        id=uri,
        network=NETWORK,
        created_at=min(filter(None, times), default=None),
        author=did,  # Jetstream carries no handles
        url=f"https://bsky.app/profile/{did}/post/{key}",
        reply_to=_reply_to(post),
        media=tuple(_media(post.child("embed"), did[:MAX_ID_LENGTH])),
        sensitive=not labels.isdisjoint(SENSITIVE),
        language="ja" if "ja" in languages else next(iter(languages), ""),
    )


def _reply_to(post: Record) -> str:
    quoted = post.child("embed").child("record")
    uri = (post.child("reply").child("parent") or quoted.child("record") or quoted).text("uri")
    return uri if f"/{POSTS}/" in uri else ""  # a list or a feed can be quoted too


def _with_whole_links(post: Record) -> str:
    """The app shows a link as example.com/a-long-pa... and keeps the address in a facet."""
    text = post.text("text").encode(errors="replace")  # facets count bytes
    links = sorted(
        (index.integer("byteStart"), index.integer("byteEnd"), feature.text("uri"))
        for facet in post.children("facets")
        if (index := facet.child("index"))
        for feature in facet.children("features")
    )
    pieces, done = [], 0
    for start, end, address in links:
        if not 0 <= start < end <= start + 4 * len(address):  # what is shown is a part of it
            continue
        shown = text[start:end].decode(errors="replace").removesuffix("...")
        if start >= done and shown and address.partition("://")[2].startswith(shown):
            pieces += [text[done:start], address.encode(errors="replace")]
            done = end
    return b"".join([*pieces, text[done:]]).decode(errors="replace")


def _card(embed: Record) -> str:
    """What a reader sees of a post that is only a link: the page's title, and where it leads."""
    card = (embed.child("media") or embed).child("external")
    return f"{card.text('title')}\n{card.text('uri')}".strip()


def _media(embed: Record, did: str) -> Iterator[Media]:
    embed = embed.child("media") or embed
    for item in embed.children("images", "items"):
        if cid := item.child("image").child("ref").text("$link"):
            full, small = (
                f"https://cdn.bsky.app/img/feed_{size}/plain/{did}/{cid}@jpeg"
                for size in ("fullsize", "thumbnail")
            )
            yield Media("image", full, small)
    if cid := embed.child("video").child("ref").text("$link"):
        folder = f"https://video.bsky.app/watch/{did}/{cid}"
        yield Media("video", f"{folder}/playlist.m3u8", f"{folder}/thumbnail.jpg")
