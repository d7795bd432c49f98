"""Hinomi's own shape for a post: a JSON object with `text` and a few optional keys."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, TypeVar

from django.utils import timezone
from django.utils.dateparse import parse_datetime

from classifier.labels import Category, Reason, Verdict
from newsroom.posts.incoming import UNKNOWN_NETWORK, IncomingPost, InvalidPost

Choice = TypeVar("Choice", bound=StrEnum)

# Half of an emoji, left by a program that cut a text by UTF-16 units. It cannot be encoded.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def post_from_record(record: Any, *, labels: bool = True, keep_blank: bool = False) -> IncomingPost:
    """Raises `InvalidPost`. Unknown keys are ignored, and so are labels unless asked for."""
    if not isinstance(record, dict):
        raise InvalidPost('expected an object such as {"text": "…"}')
    if record.get("text") is None:
        raise InvalidPost('"text" is missing')
    if not isinstance(record["text"], str):
        raise InvalidPost(f'"text" must be a string, not {_shown(record["text"])}')
    if not (keep_blank or record["text"].strip()):
        raise InvalidPost('"text" is empty')
    post = IncomingPost(
        text=_LONE_SURROGATE.sub("\ufffd", record["text"]),
        id=_string(record, "id"),
        network=_string(record, "network").lower() or UNKNOWN_NETWORK,
        created_at=_time(record, "created_at"),
        author=_string(record, "author").removeprefix("@"),
        author_name=_string(record, "author_name"),
        url=_string(record, "url"),
    )
    if not labels:
        return post
    return replace(
        post,
        label=_choice(record, "label", Verdict),
        category=_choice(record, "category", Category),
        reason=_choice(record, "reason", Reason),
    )


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    shown = json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= 60 else f"{shown[:60]}…"


def _string(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if value is None:
        return ""
    # A float has already lost the last digits of a long id.
    if type(value) not in (str, int):
        raise InvalidPost(f'"{key}" must be a string, not {_shown(value)}')
    return _LONE_SURROGATE.sub("\ufffd", str(value).strip())


def _time(record: dict[str, Any], key: str) -> datetime | None:
    if not (written := _string(record, key)):
        return None
    try:
        # Bare digits may be seconds, milliseconds or a date.
        if not written.isdigit() and (time := parse_datetime(written)):
            time = (time if time.tzinfo else timezone.make_aware(time)).astimezone(UTC)
            timezone.localtime(time)  # overflows at the calendar's ends, as a page would
            return time
    except (ValueError, OverflowError):
        pass
    raise InvalidPost(f'"{key}" is {_shown(written)}; write a time as 2026-03-01T21:30:00+09:00')


def _choice(record: dict[str, Any], key: str, choices: type[Choice]) -> Choice | None:
    written = _string(record, key)
    try:
        return choices(written.lower()) if written else None
    except ValueError:
        raise InvalidPost(f'"{key}" is {_shown(written)}; use {", ".join(choices)}') from None
