"""Misskey: a note, or a frame of the streaming API."""

from collections.abc import Iterator
from typing import Any

from newsroom.posts.events import Deletion, Edit, Repost
from newsroom.posts.incoming import MAX_TEXT_LENGTH, IncomingPost, Media
from newsroom.sources.networks.mfm import plain_text
from newsroom.sources.networks.record import NotPublic, Reading, Record, check_length

NETWORK = "misskey"

_ONLY_IN_NOTES = {"cw", "fileIds", "renoteId", "visibleUserIds", "localOnly"}


def recognises(record: dict[str, Any]) -> bool:
    if record.get("type") in ("channel", "noteUpdated"):
        return isinstance(record.get("body"), dict)
    if record.keys() >= {"id", "createdAt"} and not record.keys().isdisjoint(_ONLY_IN_NOTES):
        return True  # an export names no user
    return (
        record.keys() >= {"id", "createdAt"}
        and isinstance(record.get("user"), dict)
        and not record.keys().isdisjoint({"userId", "visibility"})
    )


def read(record: Record, server: str) -> Iterator[Reading]:
    body = record.child("body")
    if note := note_in(record):
        yield _event(note, server)
    elif (record.text("type"), body.text("type")) == ("noteUpdated", "deleted"):
        yield Deletion(NETWORK, local_id(server, body.id("id")))


def note_in(record: Record) -> Record | None:
    if not (body := record.child("body")):
        return record
    return body.child("body") if body.text("type") == "note" else None


def local_id(server: str, id: str) -> str:
    """The address under which the note federates, if it was written on that server."""
    return f"https://{server}/notes/{id}" if server else id


def _id(note: Record, server: str) -> str:
    return note.text("uri") or local_id(server, note.id("id"))


def _linked_id(note: Record, name: str, server: str) -> str:
    """The id of the note's `reply` or `renote`, which may come along or only be named."""
    if linked := note.child(name):
        return _id(linked, server)
    return local_id(server, note.id(f"{name}Id")) if note.has(f"{name}Id") else ""


def _event(note: Record, server: str) -> IncomingPost | Edit | Repost:
    is_empty = not (note.text("text") or note.text("cw") or note.values("files"))
    if not (is_empty and note.has("renoteId", "renote")):
        return _version(note, server)
    original = _version(renote, server) if (renote := note.child("renote")) else None
    return Repost(NETWORK, _id(note, server), _linked_id(note, "renote", server), original)


def _version(note: Record, server: str) -> IncomingPost | Edit:
    user, files = note.child("user"), note.children("files")
    hidden = note.flag("isHidden") or user.flag("requireSigninToViewContents")
    visibility = note.text("visibility") or ("specified" if note.values("visibleUserIds") else "")
    if hidden or visibility not in ("", "public", "home"):
        raise NotPublic
    markup = f"{note.text('cw')}\n\n{note.text('text')}"
    check_length("text", markup, MAX_TEXT_LENGTH)
    host = user.text("host") or server
    post = IncomingPost(
        text=plain_text(markup),
        id=_id(note, server),
        network=NETWORK,
        created_at=note.time("createdAt"),
        author=f"{user.text('username')}@{host}" if host else user.text("username"),
        author_name=plain_text(user.text("name")),
        author_location=user.text("location"),
        url=note.text("url") or _id(note, server),
        reply_to=_linked_id(note, "reply", server) or _linked_id(note, "renote", server),
        media=tuple(
            Media("image" if kind == "image" else "video", url, file.text("thumbnailUrl"))
            for file in files
            if (kind := file.text("type").partition("/")[0]) in ("image", "video")
            and (url := file.text("url"))
        ),
        sensitive=note.has("cw") or any(file.flag("isSensitive") for file in files),
        repost_count=note.count("renoteCount"),
        aliases=(local_id(server, note.id("id")),) if note.has("uri") else (),
    )
    # Misskey itself has no edits, but several of its forks do.
    return Edit(post, edited_at) if (edited_at := note.time("updatedAt")) else post
