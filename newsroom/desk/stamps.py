"""Telling, without rendering it, whether the card that a browser holds is out of date."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import QuerySet

from newsroom.config.bulk import among
from newsroom.config.prepared import prepared
from newsroom.desk.folding import count_copies
from newsroom.desk.pleas import count_relatives
from newsroom.posts.models import Annotation, Post

# Whatever alters a card alters one of these too.
FIELDS = ("scored_at", "edited_at", "deleted_at", "failure", "repost_count", "verification")


def stamp(post: object, copies: tuple[int, int], verdict_ids: Iterable[int]) -> str:
    """In two parts, so that a new verdict need not disturb the text that someone is selecting."""
    parts = ([getattr(post, name) for name in FIELDS], copies), sorted(verdict_ids)
    return ".".join(f"{zlib.crc32(repr(part).encode()):x}" for part in parts)


def current_stamps(ids: Collection[int]) -> dict[int, str]:
    posts = _stamped_fields(ids)
    relatives = {id: size for id, (_, size) in count_relatives(posts).items()}
    copies = count_copies({post.copy_key for post in posts})
    verdicts = defaultdict(list)
    for post_id, id in _verdict_ids(ids):
        verdicts[post_id].append(id)
    return {
        post.id: stamp(
            post, (copies.get(post.copy_key, 1), relatives.get(post.id, 1)), verdicts[post.id]
        )
        for post in posts
    }


@prepared
def _stamped_fields(ids: Collection[int]) -> QuerySet[Post, Any]:
    columns = ("id", "copy_key", "life_at_risk", *FIELDS)
    return Post.objects.filter(among("id", ids)).values_list(*columns, named=True)


@prepared
def _verdict_ids(post_ids: Collection[int]) -> QuerySet[Annotation, tuple[int, int]]:
    return Annotation.objects.standing().filter(among("post", post_ids)).values_list("post", "id")
