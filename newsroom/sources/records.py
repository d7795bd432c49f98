"""Hinomi's own shape for a post: a JSON object with `text` and a few optional keys."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any, TypeVar

from classifier.labels import Category, Reason, Verdict
from newsroom.formats.messages import Translatable as _
from newsroom.formats.times import read_time
from newsroom.posts.incoming import MAX_ID_LENGTH, UNKNOWN_NETWORK, IncomingPost, InvalidPost
from newsroom.sources.media import read_media
from newsroom.sources.networks.record import MAX_COUNT, NotPublic

Choice = TypeVar("Choice", bound=StrEnum)

# Half of an emoji, left by a program that cut a text by UTF-16 units. It cannot be encoded.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_PUBLIC = {
    "",
    "public",
    "unlisted",
    "public_unlisted",
    "home",
    "everyone",
    "all",
    "visible",
    "true",
}
_PUBLIC |= {"公開", "全体", "全体公開", "一般", "パブリック", "ホーム", "未収載", "ひかえめな公開"}
_YES = {"true", "1", "1.0", "yes", "はい", "あり", "有", "○", "〇", "◯"}
_COUNT = re.compile(r"(\d{1,30}(?:\.\d{1,30})?(?:E\+?\d\d?)?) ?([KM万]?)[件回]?", re.IGNORECASE)
_MULTIPLES = {"K": 10**3, "万": 10**4, "M": 10**6}
_GROUPED = re.compile(r"\d{1,3}([,. ])\d{3}(\1\d{3})*")
OWN_KEYS = {
    *("text", "id", "network", "created_at", "url", "reply_to", "media", "sensitive", "lat", "lon"),
    *("author", "author_handle", "author_name", "author_created_at", "author_location"),
    *("repost_count", "label", "category", "reason"),
}


def is_own_record(value: Any) -> bool:
    """Whether it has a text and only Hinomi's own keys, so that no other shape need be tried."""
    return (
        isinstance(value, dict)
        and "text" in value
        and value.keys() <= OWN_KEYS
        and dict not in map(type, value.values())
    )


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
    _check_public(record)
    media = read_media(record.get("media")) + read_media(record.get("videos"), videos=True)
    exported = is_exported(record)
    if not (keep_blank or exported or media or record["text"].strip()):
        raise InvalidPost(_('"text" is empty'))
    lat, lon = _degrees(record.get("lat"), 90), _degrees(record.get("lon"), 180)
    post = IncomingPost(
        text=encodable(record["text"]),
        id=_string(record, "id"),
        network=_string(record, "network").lower() or UNKNOWN_NETWORK,
        created_at=_time(record, "created_at", zone),
        author=_string(record, "author").removeprefix("@"),
        author_handle=_optional_string(record, "author_handle").removeprefix("@"),
        author_name=_string(record, "author_name"),
        author_created_at=read_time(str(record.get("author_created_at") or ""), zone),
        author_location=_optional_string(record, "author_location"),
        url=_string(record, "url"),
        reply_to=_optional_string(record, "reply_to"),
        media=media,
        sensitive=_is_yes(record.get("sensitive")),
        lat=None if lon is None else lat,
        lon=None if lat is None else lon,
        repost_count=_count(record.get("repost_count")),
        source=_optional_string(record, "source") if exported else "",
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


def is_exported(record: dict[str, Any]) -> bool:
    """By Hinomi. Other programs have a `source` too, which names the author's app."""
    return bool(record.get("received_at") and record.get("network") and record.get("source"))


def _check_public(record: dict[str, Any]) -> None:
    visibility = str(record.get("visibility") or "").strip().lower()
    recipient = str(record.get("recipient") or "").strip()
    if visibility not in _PUBLIC or _is_yes(record.get("protected")) or recipient:
        raise NotPublic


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
    if (value := record.get(key)) is None or value == "":
        return ""
    # A float has already lost the last digits of a long id.
    if type(value) not in (str, int):
        raise _not_a_string(key, value)
    text = str(value).strip()
    return text if text.isascii() else encodable(text)


def _time(record: dict[str, Any], key: str, zone: tzinfo | None) -> datetime | None:
    if isinstance(value := record.get(key), datetime):
        return value
    written = str(value) if isinstance(value, float) else _string(record, key)
    if (time := read_time(written, zone)) or not written:
        return time
    message = _(
        '"{key}" is {value}, which is no time or could be two; write it as 2026-03-01 21:30'
    )
    raise InvalidPost(message.format(key=key, value=_shown(written)))


# Other programs use the keys below for other things. An invalid value is dropped, not the post.


def _optional_string(record: dict[str, Any], key: str) -> str:
    return _string(record, key) if key in record and type(record[key]) in (str, int) else ""


def _is_yes(value: Any) -> bool:
    return bool(value) and str(value).strip().lower() in _YES


def _degrees(value: Any, limit: int) -> float | None:
    if value in (None, ""):
        return None
    with suppress(ValueError):
        if abs(degrees := float(str(value).replace(",", "."))) <= limit:
            return degrees
    return None


def _count(value: Any) -> int:
    """Also as pages shorten it: 1.2K, 1.2万."""
    if not value:
        return 0
    written = plain_digits(str(value).strip().removesuffix(".0"))
    if not (count := _COUNT.fullmatch(written)):
        return 0
    return round(min(float(count[1]) * _MULTIPLES.get(count[2].upper(), 1), MAX_COUNT))


def _choice(record: dict[str, Any], key: str, choices: type[Choice]) -> Choice | None:
    written = _string(record, key)
    try:
        return choices(written.lower()) if written else None
    except ValueError:
        message = _('"{key}" is {value}; use {choices}')
        raise InvalidPost(
            message.format(key=key, value=_shown(written), choices=", ".join(choices))
        ) from None
