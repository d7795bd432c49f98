"""X API v2: a page of results, a line of the stream, or a post that twarc has flattened."""

from collections.abc import Iterator
from typing import Any

from newsroom.formats.messages import Translatable as _
from newsroom.posts.events import Edit, Event, Repost
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources.networks.record import NotPublic, Reading, Record
from newsroom.sources.networks.x_posts import NETWORK, attachment, page, plain_text, versioned

# X is renaming tweets to posts, one endpoint at a time.
HISTORY = ("edit_history_tweet_ids", "edit_history_post_ids")
_REFERENCES = ("referenced_tweets", "referenced_posts")
_POST_MARKS = {*HISTORY, *_REFERENCES, "author_id", "conversation_id", "public_metrics", "__twarc"}


def recognises(record: dict[str, Any]) -> bool:
    if "text" in record:
        return _is_post(record)
    data, meta = record.get("data"), record.get("meta")
    return (
        not record.keys().isdisjoint({"includes", "matching_rules", "__twarc", "connection_issue"})
        or (isinstance(meta, dict) and "result_count" in meta)
        or _is_post(data[0] if isinstance(data, list) and data else data)
        or (record.keys() == {"errors"} and isinstance(record["errors"], list))
    )


def _is_post(record: Any) -> bool:
    """Hinomi's own shape has `id` and `text` too, and may carry any other key along."""
    return (
        isinstance(record, dict)
        and str(record.get("id")).isdigit()
        and not record.keys().isdisjoint(_POST_MARKS)
        and record.keys().isdisjoint({"label", "network"})
        and not isinstance(record.get("author"), str)
    )


def read(record: Record, server: str) -> Iterator[Reading]:
    includes = _Includes(record.child("includes"))
    data = record.members if record.has("text") else record.members.get("data") or []
    for item in data if isinstance(data, list) else [data]:
        try:
            yield _event(Record(item), includes)
        except InvalidPost as error:
            yield error


class _Includes:
    """Joins a reference to what it names. A flattened post has the join already made."""

    def __init__(self, includes: Record) -> None:
        self.users = {user.text("id"): user for user in includes.children("users")}
        self.posts = {post.text("id"): post for post in includes.children("tweets", "posts")}
        self.media = {item.text("media_key"): item for item in includes.children("media")}

    def author(self, post: Record) -> Record:
        return self.users.get(post.text("author_id")) or post.child("author")

    def attachments(self, post: Record) -> list[Record]:
        attached = post.child("attachments")
        keys = dict.fromkeys(map(str, attached.values("media_keys")))
        return attached.children("media") or [self.media[key] for key in keys if key in self.media]


def _event(post: Record, includes: _Includes) -> Event:
    for reference in post.children(*_REFERENCES):
        if reference.text("type") in ("retweeted", "reposted"):
            original = includes.posts.get(reference.id("id"), reference)
            embedded = _version(original, includes) if original.has("text") else None
            return Repost(NETWORK, post.id("id"), reference.id("id"), embedded)
    return _version(post, includes)


def _version(post: Record, includes: _Includes) -> IncomingPost | Edit:
    history = post.values(*HISTORY)
    if history and history[-1] != post.members.get("id"):
        post = includes.posts.get(str(history[-1]), post)
    if not post.has("text"):
        raise InvalidPost(_('"text" is missing, so this is not a post'))
    author = includes.author(post)
    if author.flag("protected"):
        raise NotPublic
    referenced = {each.text("type"): each.id("id") for each in post.children(*_REFERENCES) if each}
    lat, lon = post.child("geo").child("coordinates").point()
    incoming = IncomingPost(
        text=plain_text(post.child("note_tweet", "note_post").text("text") or post.text("text")),
        id=post.id("id"),
        network=NETWORK,
        created_at=post.time("created_at"),
        author=author.text("username"),
        author_name=author.text("name"),
        author_created_at=author.time("created_at"),
        author_location=author.text("location"),
        url=page(author.text("username"), post.id("id")),
        reply_to=referenced.get("replied_to") or referenced.get("quoted", ""),
        media=tuple(
            attachment(item.text("url", "preview_image_url"), item.children("variants"))
            for item in includes.attachments(post)
        ),
        sensitive=post.flag("possibly_sensitive"),
        lat=lat,
        lon=lon,
        repost_count=post.child("public_metrics").count("retweet_count", "repost_count"),
        language=post.text("lang"),
    )
    return versioned(incoming, history)
