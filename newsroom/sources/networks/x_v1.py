"""X API v1.1, as old collections hold it."""

from collections.abc import Iterator
from typing import Any

from newsroom.posts.events import Deletion, Edit, Repost
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources.networks.record import NotPublic, Reading, Record
from newsroom.sources.networks.x_posts import (
    NETWORK,
    TIME_LAYOUT,
    attachment,
    page,
    plain_text,
    versioned,
)

_NOTICES = {"delete", "disconnect", "friends", "friends_str", "limit", "scrub_geo", "warning"}
_NOTICES |= {"status_withheld", "user_withheld", "direct_message"}


def recognises(record: dict[str, Any]) -> bool:
    if "id_str" in record:
        return "label" not in record and ("text" in record or "full_text" in record)
    return (len(record) == 1 and record.keys() <= _NOTICES) or (
        "statuses" in record and "search_metadata" in record
    )


def read(record: Record, server: str) -> Iterator[Reading]:
    if record.has("recipient_id", "recipient_id_str", "recipient"):  # a direct message
        raise NotPublic
    if deleted := record.child("delete").child("status"):
        yield Deletion(NETWORK, deleted.id("id_str", "id"))
    for post in [record] if record.has("id_str") else record.children("statuses"):
        try:
            if original := post.child("retweeted_status"):
                yield Repost(NETWORK, post.id("id_str"), original.id("id_str"), _version(original))
            else:
                yield _version(post)
        except InvalidPost as error:
            yield error


def _version(post: Record) -> IncomingPost | Edit:
    whole, author = post.child("extended_tweet") or post, post.child("user")
    if author.flag("protected"):
        raise NotPublic
    entities = whole.child("extended_entities", "entities")
    lat, lon = post.child("coordinates").point()
    incoming = IncomingPost(
        text=plain_text(whole.text("full_text", "text")),
        id=post.id("id_str"),
        network=NETWORK,
        created_at=post.time("created_at", TIME_LAYOUT),
        author=author.text("screen_name"),
        author_name=author.text("name"),
        author_created_at=author.time("created_at", TIME_LAYOUT),
        author_location=author.text("location"),
        url=page(author.text("screen_name"), post.id("id_str")),
        reply_to=post.text("in_reply_to_status_id_str", "quoted_status_id_str"),
        media=tuple(
            attachment(item.text("media_url_https"), item.child("video_info").children("variants"))
            for item in entities.children("media")
        ),
        sensitive=post.flag("possibly_sensitive"),
        lat=lat,
        lon=lon,
        repost_count=post.count("retweet_count"),
        language=post.text("lang"),
    )
    return versioned(incoming, post.child("edit_history").values("edit_tweet_ids"))
