"""X's archive of an account, and the posts that its web pages load. Both wrap API v1.1's shape."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.sax.saxutils import escape

from newsroom.posts.events import Deletion
from newsroom.posts.incoming import InvalidPost
from newsroom.sources.networks import x_v1
from newsroom.sources.networks.record import Reading, Record
from newsroom.sources.networks.x_posts import NETWORK, TIME_LAYOUT, plain_text

_NUMBERS = {"retweet_count", "bitrate", "coordinates"}  # the archive writes them as strings
_LEADING_MENTIONS = re.compile(r"^(?:@\w+\s+)*", re.ASCII)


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
        "full_text": escape(long_text) or post.text("full_text", "text"),
        "user": author,
        "edit_history": (edits.child("edit_control_initial") or edits).members,
        "retweeted_status": _from_page(original) if original else None,
    }


def is_protected(history: Iterable[Record]) -> bool:
    """By the archive's last change of that setting. It lists those of six months."""
    changes = ((change.text("protectedAt"), change.text("action")) for change in history)
    return max(changes, default=("", ""))[1].lower() == "protect"


class LongTexts:
    """The archive cuts a long post off, and keeps its whole text apart, without the post's id."""

    def __init__(self, notes: Iterable[Record]) -> None:
        self._texts: dict[tuple[int, str], str] = {}  # by second and opening
        for note in notes:
            with suppress(InvalidPost):
                if time := note.time("createdAt"):
                    text = note.child("core").text("text")
                    self._texts[int(time.timestamp()), _opening(text)] = text

    def complete(self, post: dict[str, Any]) -> None:
        """In place. The two times may be a second or two apart."""
        with suppress(InvalidPost):  # which reading the post reports
            record = Record(post)
            cut = record.text("full_text")
            if self._texts and "…" in cut and (time := record.time("created_at", TIME_LAYOUT)):
                second, opening = int(time.timestamp()), _opening(plain_text(cut))
                found = (self._texts.get((second + gap, opening)) for gap in (0, -1, 1, -2, 2))
                post["full_text"] = escape(next(filter(None, found), "")) or cut


def _opening(text: str) -> str:
    """Only one of the two may begin with those whom it answers."""
    return _LEADING_MENTIONS.sub("", text)[:10]
