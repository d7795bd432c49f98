"""Telling, without rendering it, whether the card that a browser holds is out of date."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from newsroom.db.bulk import in_values
from newsroom.desk.pagination import count_copies
from newsroom.desk.plea_copies import count_plea_copies
from newsroom.posts.models import Annotation, Post

# Whatever alters a card alters one of these too.
FIELDS = (
    *("scored_at", "corrected_at", "edited_at", "deleted_at"),
    *("failure", "repost_count", "verification"),
)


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
