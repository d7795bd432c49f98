"""Choosing the ids of rows that no service has named, against what is stored.

A sheet's numbers may restart each day, Excel drops seconds and rounds ids, and `RT @` names its
original only by author and text.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models.functions import Left

from newsroom.db.bulk import in_values
from newsroom.posts.events import Repost
from newsroom.posts.fetching import post_ids_by_key
from newsroom.posts.incoming import UNKNOWN_NETWORK, IncomingPost, content_id, has_content_id
from newsroom.posts.links import X
from newsroom.posts.models import Post
from newsroom.posts.storing import storable
from newsroom.sources.files.entries import Entry, ReadEvent
from newsroom.sources.networks.x_posts import plain_text

QUOTED_LENGTH = 140  # X cuts a repost's text off before this
ZONE_SPAN = timedelta(hours=14)
ROUNDING = 1e-5  # Excel shows six digits


def with_free_ids(entries: Sequence[Entry]) -> list[Entry]:
    """A row keeps its id unless another post has it, and takes the stored one if it is stored."""
    rows = {
        index: (entry, entry.event, _Names(entry.event))
        for index, entry in enumerate(entries)
        if isinstance(entry, ReadEvent) and entry.loose_id and isinstance(entry.event, IncomingPost)
    }
    holders = _holders({id for _entry, post, names in rows.values() for id in (post.id, *names.of)})
    chosen, latest = list(entries), dict[str, str]()
    for index, (entry, post, names) in rows.items():
        holder = holders.get(post.id)
        if holder and _is_same(holder, post, exported=bool(post.source)):
            new = post
        elif id := next((id for id in names.of if id in holders), ""):
            new = replace(post, id=holders[id].id)
        elif holder or not names.numbered:
            new = replace(post, id=names.exact, aliases=names.aliases)
        else:
            new = post
        for id in (new.id, *new.aliases):
            holders.setdefault(id, new)
        if post.reply_to in latest:
            new = replace(new, reply_to=latest[post.reply_to])
        latest[post.id] = new.id
        chosen[index] = ReadEvent(entry.where, new, loose_id=True)
    return chosen


class _Names:
    """The ids that follow from a row's content, with and without its seconds."""

    def __init__(self, post: IncomingPost) -> None:
        self.numbered = not has_content_id(post)
        number = post.id if self.numbered else ""
        if "\r\n" in post.text:
            post = replace(post, text=post.text.replace("\r\n", "\n"))
        self.exact = content_id(post, number)
        self.aliases: tuple[str, ...] = ()
        self.of = [self.exact, f"~{self.exact}"]  # under which it may be stored
        if post.created_at and post.created_at != (minute := _minute(post.created_at)):
            rounded = content_id(post, number, at=minute)
            self.aliases, self.of = (f"~{rounded}",), [self.exact, rounded]


def _holders(ids: set[str]) -> dict[str, IncomingPost]:
    """An erased post has an empty text."""
    found = post_ids_by_key((UNKNOWN_NETWORK, storable(id)) for id in ids)
    rows = Post.objects.filter(in_values("id", found.values()))
    posts = {
        row.id: row
        for row in rows.values_list(
            "id", "text", "author", "author_name", "url", "created_at", "undated", named=True
        )
    }
    return {id: _as_incoming(id, posts[pk]) for (_net, id), pk in found.items() if pk in posts}


def _as_incoming(id: str, row: Any) -> IncomingPost:
    time = None if row.undated else row.created_at
    return IncomingPost(row.text, id, created_at=time, author=row.author, url=row.url)


def _is_same(stored: IncomingPost, row: IncomingPost, *, exported: bool) -> bool:
    """Of two with one id. What only one of them states does not tell them apart."""
    same_time = is_same_time(stored.created_at, row.created_at)
    if not stored.text:
        return same_time and not (row.text and stored.author)
    if exported and same_time and stored.created_at and stored.author == row.author:
        return True  # a spreadsheet may have spoilt its emoji
    return (
        plain_words(stored.text) == plain_words(row.text)
        and (same_time or not (stored.created_at and row.created_at))
        and all(
            a == b or not (a and b)
            for a, b in ((stored.author, row.author), (stored.url, _web(row.url)))
        )
    )


def _web(url: str) -> str:
    return url if url.startswith("http") else ""  # nothing else is stored


def plain_words(text: str) -> str:
    return "".join(plain_text(storable(text)).split())


def is_same_time(one: datetime | None, other: datetime | None) -> bool:
    """Also if one has lost its seconds."""
    if not (one and other):
        return one == other
    return one in (other, _minute(other)) or other == _minute(one)


def _minute(time: datetime) -> datetime:
    return time.replace(second=0, microsecond=0)


def with_whole_ids(entries: Sequence[Entry]) -> list[Entry]:
    """A row whose id Excel has rounded takes that of the post from the file as it was before."""
    chosen = list(entries)
    rows = [
        (index, entry, post, post.created_at)
        for index, entry in enumerate(entries)
        if isinstance(entry, ReadEvent) and entry.rounded_id
        if isinstance(post := entry.event, IncomingPost) and post.created_at
    ]
    if not rows:
        return chosen
    times = [time for *_rest, time in rows]
    near = Post.objects.present().filter(
        in_values("author", {storable(post.author) for _index, _entry, post, _time in rows}),
        created_at__range=(min(times) - ZONE_SPAN, max(times) + ZONE_SPAN),
    )
    alike = defaultdict(list)
    columns = ("author", "created_at", "text", "network", "external_id")
    for author, time, text, network, id in near.values_list(*columns).iterator():
        if id.isdecimal():  # the row's zone is lost with the id, so only the minute counts
            alike[author, time.minute, hash(plain_words(text))].append((network, id))
    for index, entry, post, time in rows:
        for network, id in alike[post.author, time.minute, hash(plain_words(post.text))]:
            if math.isclose(float(id), entry.rounded_id, rel_tol=ROUNDING):
                whole = replace(post, network=network, id=id, text=plain_text(post.text))
                chosen[index] = ReadEvent(entry.where, whole)
    return chosen


def with_originals(entries: Sequence[Entry]) -> list[Entry]:
    """Name the original of each `RT @`, if it is stored or among the entries."""
    chosen = list(entries)
    unnamed = {
        index: (entry, entry.event, entry.event.original)
        for index, entry in enumerate(entries)
        if isinstance(entry, ReadEvent)
        and isinstance(entry.event, Repost)
        and not entry.event.original_id
        and isinstance(entry.event.original, IncomingPost)
    }
    if not unnamed:
        return chosen
    by_opening = defaultdict(list)
    authors = {quoted.author for _entry, _repost, quoted in unnamed.values()}
    for author, text, network, id in _posts_by(authors, entries):
        by_opening[author, text[:10]].append((text, network, id))
    for index, (entry, repost, quoted) in unnamed.items():
        shown = quoted.text.rstrip("… ").removesuffix("...").rstrip()[:QUOTED_LENGTH]
        is_cut = shown != quoted.text.rstrip()
        keys = (
            (network, id)
            for text, network, id in by_opening[quoted.author, shown[:10]]
            if (text.startswith(shown) if is_cut else text.rstrip() == shown)
        )
        network, id = next(keys, (X, ""))
        chosen[index] = replace(entry, event=Repost(network, repost.id, id))
    return chosen


def _posts_by(authors: set[str], entries: Sequence[Entry]) -> Iterator[tuple[str, str, str, str]]:
    for entry in entries:
        if isinstance(entry, ReadEvent) and isinstance(post := entry.event, IncomingPost):
            yield post.author, post.text, post.network, post.id
    stored = Post.objects.filter(in_values("author", authors))
    yield from stored.values_list("author", Left("text", QUOTED_LENGTH), "network", "external_id")
