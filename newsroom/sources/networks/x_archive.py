"""X's archive of an account, and the posts that its web pages load. Both wrap API v1.1's shape."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from newsroom.posts.events import Deletion
from newsroom.sources.networks import x_v1
from newsroom.sources.networks.record import Reading, Record
from newsroom.sources.networks.x_posts import NETWORK

_NUMBERS = {"retweet_count", "bitrate", "coordinates"}  # the archive writes them as strings


def recognises(record: dict[str, Any]) -> bool:
    post = record.get("tweet", record)
    if not isinstance(post, dict):
        return False
    if "rest_id" in post:
        return isinstance(post.get("legacy"), dict)
    is_archived = post is not record or isinstance(post.get("retweet_count"), str)
    return is_archived and x_v1.recognises(post) and "id_str" in post


def read(record: Record, server: str) -> Iterator[Reading]:
    post = record.child("tweet") or record
    if post.has("deleted_at"):
        yield Deletion(NETWORK, post.id("id_str"))
    else:
        plain = _from_page(post) if post.has("rest_id") else _from_archive(post)
        yield from x_v1.read(Record(plain), server)


def _from_archive(post: Record) -> dict[str, Any]:
    edits = post.child("edit_info")
    history = edits.child("initial") or edits.child("edit").child("editControlInitial")
    edit_history = {"edit_tweet_ids": history.values("editTweetIds")}
    return _with_numbers(post.members) | {"edit_history": edit_history}


def _with_numbers(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _with_numbers(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_numbers(each, name) for each in value]
    if name in _NUMBERS and isinstance(value, str):
        with suppress(ValueError):
            return float(value) if name == "coordinates" else int(value)
    return value


def _from_page(result: Record) -> dict[str, Any]:
    result = result.child("tweet") or result
    post, user = result.child("legacy"), result.child("core").child("user_results").child("result")
    # X is moving a user's members out of `legacy`, one at a time.
    parts = ("legacy", "core", "location", "privacy")
    author = {key: value for part in parts for key, value in user.child(part).members.items()}
    # For a circle or for subscribers.
    if result.has("trusted_friends_info_result", "exclusive_tweet_info", "exclusivityInfo"):
        author["protected"] = True
    long_text = result.child("note_tweet").child("note_tweet_results").child("result").text("text")
    edits = result.child("edit_control")
    original = post.child("retweeted_status_result").child("result")
    return post.members | {
        "id_str": post.text("id_str") or result.id("rest_id"),
        "full_text": long_text.replace("&", "&amp;") or post.text("full_text", "text"),
        "user": author,
        "edit_history": (edits.child("edit_control_initial") or edits).members,
        "retweeted_status": _from_page(original) if original else None,
    }
