"""Reading a card once, when every open page is about to ask for it."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

from django.db.models import Max

from newsroom.accounts.access import DeskRequest
from newsroom.db.bulk import in_values
from newsroom.desk.cards import Card, cards_by_id
from newsroom.desk.pagination import count_copies
from newsroom.desk.plea_copies import count_plea_copies
from newsroom.posts.models import Annotation, Post
from newsroom.web.polling import is_poll, shared

SHARED_SECONDS = 2  # in which every page polls
MOST_SHARED = 6  # more are read faster together
# Whatever alters a card alters one of these too.
FIELDS = ("scored_at", "edited_at", "deleted_at", "failure", "repost_count", "verification")


def cards_asked_for(
    request: DeskRequest, stamps: Mapping[int, str], search: str = ""
) -> dict[int, Card]:
    """`stamps` has each post's latest stamp, or nothing where that is not known.

    A poll may get a card that is a moment old, but never one with outdated verdicts.
    """
    if not is_poll(request) or not 0 < len(stamps) <= MOST_SHARED:
        return cards_by_id(list(stamps), request.user, search)
    annotations = Annotation.objects.filter(in_values("post", stamps.keys()))
    latest = dict(annotations.values_list("post").annotate(Max("id")))
    cards: dict[int, Card] = {}
    for id, stamp in stamps.items():
        read = partial(cards_by_id, [id], request.user, search)
        cards |= shared(request, ("card", id, stamp, latest.get(id), search), read, SHARED_SECONDS)
    return {id: card.seen_by(request.user) for id, card in cards.items()}


def stamp(post: object, copies: tuple[int, int], verdict_ids: Iterable[int]) -> str:
    """In two parts, so that a new verdict need not disturb the text that someone is selecting."""
    parts = ([getattr(post, name) for name in FIELDS], copies), sorted(verdict_ids)
    return ".".join(f"{zlib.crc32(repr(part).encode()):x}" for part in parts)


def current_stamps(ids: Collection[int]) -> dict[int, str]:
    columns = ("id", "copy_key", "life_at_risk", *FIELDS)
    posts: list[Any] = list(
        Post.objects.filter(in_values("id", ids)).values_list(*columns, named=True)
    )
    relatives = {id: size for id, (_, size) in count_plea_copies(posts).items()}
    copies = count_copies({post.copy_key for post in posts})
    verdicts = defaultdict(list)
    standing = Annotation.objects.standing().filter(in_values("post", ids))
    for post_id, id in standing.values_list("post", "id"):
        verdicts[post_id].append(id)
    return {
        post.id: stamp(
            post, (copies.get(post.copy_key, 1), relatives.get(post.id, 1)), verdicts[post.id]
        )
        for post in posts
    }
