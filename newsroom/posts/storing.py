"""Storing new posts, with the key by which their copies are found."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from itertools import filterfalse
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from classifier.text.normalise import fold_kana, readable, searchable
from newsroom.db.bulk import in_values, insert_new
from newsroom.db.prepared import prepared
from newsroom.posts.counting import count_received
from newsroom.posts.erasing import erase_posts
from newsroom.posts.fetching import Key, lock_stored, look_up, post_ids_by_key
from newsroom.posts.identity import deleted_keys, find_stored, keys_of
from newsroom.posts.incoming import MAX_MEDIA, MAX_NAME_LENGTH, MAX_URL_LENGTH, IncomingPost
from newsroom.posts.models import Alias, Lane, Post
from newsroom.posts.queue import lanes_for, nudge_workers
from newsroom.posts.search import index_terms, terms_of

# Editors' verdicts wait while a batch is written, so callers keep to about this many.
BATCH_SIZE = 1_000

# Sent with the `post_ids` of stored posts that a live source has now delivered too.
posts_seen_live = Signal()

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_WEB_ADDRESS = re.compile(r"(?ai:https?)://\S+")


@dataclass(frozen=True, slots=True)
class Stored:
    stored: int
    duplicate: int
    new_ids: dict[Key, int] = field(default_factory=dict, compare=False)  # of those stored


def store_posts(posts: Sequence[IncomingPost], *, source: str, live: bool) -> Stored:
    """Store a batch for scoring. A post that is known under any of its ids is left as it is."""
    if not posts:
        return Stored(0, 0)
    now = timezone.now()
    arrival = {"live": live, "received_at": now}
    posts = [with_storable_id(post) for post in posts]
    lanes = lanes_for([post.text for post in posts], live=live)
    rows = [_row(post, lane, source, now) for post, lane in zip(posts, lanes, strict=True)]
    # Before the transaction, so that SQLite is not locked meanwhile. Of two alike, the first stays.
    texts = {(row["network"], row["external_id"]): row["text"] for row in reversed(rows)}
    terms = dict(zip(texts, terms_of(texts.values()), strict=True))
    if_new = list(map(keys_of, posts))
    with transaction.atomic():
        known = find_stored(posts)
        named = [
            keys_of(post, is_new=False) if keys[0] in known else keys
            for post, keys in zip(posts, if_new, strict=True)
        ]
        new = [(keys, row) for keys, row in zip(named, rows, strict=True) if keys[0] not in known]
        gone = deleted_keys([key for keys in named for key in keys])
        present = [row for keys, row in new if gone.isdisjoint(keys)]
        new_ids = {}
        if insert_new(Post, present, **arrival):
            new_ids = {row[:2]: row[2] for row in _received_at(now) if row[:2] in terms}
            index_terms({id: terms[key] for key, id in new_ids.items()})
            count_received(now, len(new_ids))
            nudge_workers()
        if deleted := [row for keys, row in new if not gone.isdisjoint(keys)]:
            count_received(now, insert_new(Post, deleted, **arrival))
        _store_aliases(named, known)
        if gone:  # a stored post may only now turn out to have an id that was deleted
            ids = post_ids_by_key(keys[0] for keys in named if not gone.isdisjoint(keys))
            erase_posts(Post.objects.filter(id__in=ids.values()))
        if live and known:
            posts_seen_live.send(Post, post_ids=list(known.values()))
    return Stored(len(new_ids), len(posts) - len(new_ids), new_ids)


@prepared
def _received_at(time: datetime) -> QuerySet[Any]:
    arrived = Post.objects.filter(received_at=time).order_by("id")
    return arrived.values_list("network", "external_id", "id")


def with_storable_id(post: IncomingPost) -> IncomingPost:
    if _UNSTORABLE.search(post.id + post.network):
        return replace(post, id=storable(post.id), network=storable(post.network))
    return post


def id_clashes(posts: Sequence[IncomingPost]) -> list[IncomingPost]:
    """Those of a stored batch whose id belongs to another text, as when two files count from 1."""
    ids = look_up(Post, "id", [(storable(post.network), storable(post.id)) for post in posts])
    known = Post.objects.present().filter(in_values("id", ids.values()))
    texts = {row[:2]: row[2] for row in known.values_list("network", "external_id", "text")}
    return [
        post
        for post in posts
        if texts.get((post.network, post.id)) not in (None, storable(post.text))
    ]


def content_of(post: IncomingPost) -> dict[str, Any]:
    """The columns that an edit replaces."""
    return {
        "text": storable(post.text),
        "url": _safe_url(post.url),
        "media": [
            asdict(item) | {"url": url, "preview_url": _safe_url(item.preview_url)}
            for item in post.media[:MAX_MEDIA]
            if (url := _safe_url(item.url))
        ],
        "sensitive": post.sensitive,
        "copy_key": copy_key(post.text, post.network, post.id),
    }


def _store_aliases(named: Sequence[list[Key]], known: dict[Key, int]) -> None:
    named = [keys for keys in named if keys[1:] or keys[0] in known]
    ids = post_ids_by_key(keys[0] for keys in named)
    # A post that was known only by another id gets its own as an alias too.
    aliases = [
        (key, id)
        for keys in named
        if (id := known.get(keys[0]) or ids.get(keys[0]))
        for key in keys[keys[0] in ids :]
    ]
    stored = lock_stored({id for _key, id in aliases})
    rows = [
        {"network": network, "external_id": alias, "post": id}
        for (network, alias), id in aliases
        if id in stored
    ]
    insert_new(Alias, rows)


def _row(post: IncomingPost, lane: Lane, source: str, now: datetime) -> dict[str, Any]:
    return content_of(post) | {
        "network": post.network,
        "external_id": post.id,
        "source": storable((post.source or source)[:MAX_NAME_LENGTH]),
        "author": storable(post.author),
        "author_handle": storable(post.author_handle),
        "author_name": storable(post.author_name),
        "author_created_at": post.author_created_at,
        "author_location": storable(post.author_location),
        "reply_to": post.reply_to,
        "lat": post.lat,
        "lon": post.lon,
        "repost_count": post.repost_count,
        "created_at": post.created_at or now,
        "undated": post.created_at is None,
        "lane": int(lane),
    }


def storable(text: str) -> str:
    """Replace NULs and lone surrogates, which cannot be stored, without changing any offset."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def _safe_url(url: str) -> str:
    """Pages link to these, so `javascript:` and its like never get as far as the database."""
    return storable(url) if len(url) <= MAX_URL_LENGTH and _WEB_ADDRESS.fullmatch(url) else ""


# Many people write 地震だ or 揺れた！ without having copied anyone.
MIN_COPY_LENGTH = 15

_REPOST_PREFIX = re.compile(r"^(?:(?:rt|qt)\b[\s:]*)+")
_DECORATION = re.compile(r"[\W_]+")
_HASHTAG = re.compile(r"#(\w+)")
# Any other hashtag may name a place. The gazetteer would miss #珠洲 and #中野, and hide a report.
_PLACELESS_TAG = re.compile(
    "(?:拡散|希望|お願い|します|rt|sos|至急|緊急|速報|救助|地震|火事|火災|事故)+"
)


def copy_key(text: str, network: str, external_id: str) -> int:
    """The same for texts that differ only in links, mentions, width, case or symbols.

    Hashtags count, in any order, apart from a few such as #拡散希望. A shorter text than
    `MIN_COPY_LENGTH` gets a key of its own.
    """
    letters = _DECORATION.sub("", _REPOST_PREFIX.sub("", readable(text).text))
    basis = fold_kana(letters) if len(letters) >= MIN_COPY_LENGTH else f"{network}:{external_id}"
    tags = set(filterfalse(_PLACELESS_TAG.fullmatch, _HASHTAG.findall(searchable(text).text)))
    key = _hash(basis)
    return _hash(" ".join([str(key), *sorted(tags)])) if tags else key


def _hash(basis: str) -> int:
    digest = hashlib.blake2b(basis.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
