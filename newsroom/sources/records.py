"""Hinomi's own shape for a post: a JSON object with `text` and a few optional keys."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from classifier.labels import Category, Reason, Verdict
from newsroom.formats.times import read_time
from newsroom.posts.incoming import MAX_ID_LENGTH, UNKNOWN_NETWORK, IncomingPost, InvalidPost, Media
from newsroom.sources.networks.record import MAX_COUNT, Record

Choice = TypeVar("Choice", bound=StrEnum)

# Half of an emoji, left by a program that cut a text by UTF-16 units. It cannot be encoded.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_GROUPED = re.compile(r"\d{1,3}([,. ])\d{3}(\1\d{3})*")


def post_from_record(
    record: Any, *, labels: bool = True, keep_blank: bool = False, zone: tzinfo | None = None
) -> IncomingPost:
    """Raises `InvalidPost`. Unknown keys are ignored, and so are labels unless asked for.

    Any value may be a string, as in a table. `zone` is for times that state none.
    """
    if not isinstance(record, dict):
        raise InvalidPost(_('expected an object such as {"text": "…"}'))
    if record.get("text") is None:
        raise InvalidPost(_('"text" is missing'))
    if not isinstance(record["text"], str):
        raise _not_a_string("text", record["text"])
    media = _media(record.get("media"))
    if not (keep_blank or media or record["text"].strip()):
        raise InvalidPost(_('"text" is empty'))
    lat, lon = _degrees(record.get("lat"), 90), _degrees(record.get("lon"), 180)
    post = IncomingPost(
        text=encodable(record["text"]),
        id=_string(record, "id"),
        network=_string(record, "network").lower() or UNKNOWN_NETWORK,
        created_at=_time(record, "created_at", zone),
        author=_string(record, "author").removeprefix("@"),
        author_name=_string(record, "author_name"),
        author_created_at=read_time(str(record.get("author_created_at") or ""), zone),
        author_location=_optional_string(record, "author_location"),
        url=_string(record, "url"),
        reply_to=_optional_string(record, "reply_to"),
        media=media,
        sensitive=str(record.get("sensitive")).lower() in ("true", "1", "yes"),
        lat=None if lon is None else lat,
        lon=None if lat is None else lon,
        repost_count=_count(record.get("repost_count")),
    )
    if not labels:
        return post
    return replace(
        post,
        label=_choice(record, "label", Verdict),
        category=_choice(record, "category", Category),
        reason=_choice(record, "reason", Reason),
    )


def is_erased(record: Any) -> bool:
    """Whether this is what an export of verdicts keeps of a deleted post."""
    return isinstance(record, dict) and bool(record.get("deleted_at")) and not record.get("text")


def encodable(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)


def plain_digits(written: str) -> str:
    """A whole number without full-width digits or thousands separators; anything else as it is."""
    if len(written) > MAX_ID_LENGTH:  # normalising can take quadratic time
        return written
    number = unicodedata.normalize("NFKC", written)
    if grouped := _GROUPED.fullmatch(number):
        return number.replace(grouped[1], "")
    return number if number.isdecimal() else written


def _not_a_string(key: str, value: Any) -> InvalidPost:
    message = _('"{key}" must be a string, not {value}')
    return InvalidPost(message.format(key=key, value=_shown(value)))


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return _("a list") if isinstance(value, list) else _("an object")
    shown = encodable(json.dumps(value, ensure_ascii=False))
    return shown if len(shown) <= 60 else f"{shown[:60]}…"


def _string(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if value is None:
        return ""
    # A float has already lost the last digits of a long id.
    if type(value) not in (str, int):
        raise _not_a_string(key, value)
    return encodable(str(value).strip())


def _time(record: dict[str, Any], key: str, zone: tzinfo | None) -> datetime | None:
    value = record.get(key)
    written = str(value) if isinstance(value, float) else _string(record, key)
    if (time := read_time(written, zone)) or not written:
        return time
    message = _(
        '"{key}" is {value}, which is no time or could be two; write it as 2026-03-01 21:30'
    )
    raise InvalidPost(message.format(key=key, value=_shown(written)))


# Other programs use the keys below for other things. An invalid value is dropped, not the post.


def _optional_string(record: dict[str, Any], key: str) -> str:
    return _string(record, key) if type(record.get(key)) in (str, int) else ""


def _degrees(value: Any, limit: int) -> float | None:
    with suppress(ValueError):
        if value not in (None, "") and abs(degrees := float(str(value).replace(",", "."))) <= limit:
            return degrees
    return None


def _count(value: Any) -> int:
    digits = plain_digits(str(value).strip().removesuffix(".0"))
    return min(int(digits[:20]), MAX_COUNT) if digits.isdecimal() else 0


def _media(value: Any) -> tuple[Media, ...]:
    if value:
        with suppress(ValueError, RecursionError):
            items = Record({"media": json.loads(value) if isinstance(value, str) else value})
            return tuple(
                Media(kind, url, item.text("preview_url"))
                for item in items.children("media")
                for kind in ("image", "video")
                if item.text("kind") == kind and (url := item.text("url"))
            )
    return ()


def _choice(record: dict[str, Any], key: str, choices: type[Choice]) -> Choice | None:
    written = _string(record, key)
    try:
        return choices(written.lower()) if written else None
    except ValueError:
        message = _('"{key}" is {value}; use {choices}')
        raise InvalidPost(
            message.format(key=key, value=_shown(written), choices=", ".join(choices))
        ) from None
