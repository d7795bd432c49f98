"""Reading and locking stored posts, and reading their verdicts, corrections and source names."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from newsroom.db.bulk import in_values, objects_by_id, with_related
from newsroom.db.planner_hints import TypicalValue
from newsroom.db.prepared import prepared, prepared_objects
from newsroom.posts.models import Alias, Annotation, Correction, Post, Tombstone

MAX_SOURCES_READ, MAX_SOURCES = 5_000, 200
# One index look-up for each source, where DISTINCT would read every post.
_LATEST_OF_EACH = """
WITH RECURSIVE latest(id) AS (
    SELECT (SELECT id FROM posts_post ORDER BY lower(source) DESC, id DESC LIMIT 1)
    UNION ALL
    SELECT (
        SELECT id FROM posts_post WHERE lower(source) < lower(previous.source)
        ORDER BY lower(source) DESC, id DESC LIMIT 1
    )
    FROM latest JOIN posts_post AS previous USING (id)
)
SELECT source FROM posts_post WHERE id IN (SELECT id FROM latest LIMIT %s) ORDER BY id DESC LIMIT %s
"""
Key = tuple[str, str]  # network and id


class PostGone(ValidationError):
    """Retention has removed the post."""

    def __init__(self) -> None:
        super().__init__(_("That post is no longer stored."))


def lock_stored(ids: Collection[int]) -> set[int]:
    """Lock the posts until the caller's transaction ends, and return the ids that still exist.

    Call it in any transaction that adds a row referring to a post. Otherwise retention may remove
    the post first, and the commit fails on the foreign key.
    """
    return {id for (id,) in _locked(ids)}


@prepared
def _locked(ids: Collection[int]) -> QuerySet[Any]:
    posts = Post.objects.filter(in_values("id", ids)).select_for_update()
    return posts.order_by("id").values_list("id")


def lock_posts(ids: Collection[int]) -> None:
    """As `lock_stored`, but raises `PostGone` if any is missing."""
    if lock_stored(ids) != set(ids):
        raise PostGone


def posts_by_id(ids: Collection[int]) -> list[Post]:
    return objects_by_id(ids, model=Post)


def standing_verdicts(post_ids: Collection[int]) -> list[Annotation]:
    """With their editors, oldest first."""
    return with_related(_standing(post_ids), "editor")


@prepared_objects
def _standing(post_ids: Collection[int]) -> QuerySet[Annotation]:
    return Annotation.objects.standing().filter(in_values("post", post_ids)).order_by("id")


@prepared_objects
def settled_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    return Annotation.objects.filter(in_values("post", post_ids)).settled()


def standing_corrections(post_ids: Collection[int]) -> dict[int, dict[str, Correction]]:
    """By post id and field, with their editors. Posts without any are left out."""
    standing: dict[int, dict[str, Correction]] = {}
    for correction in with_related(_corrections_in_force(post_ids), "editor"):
        standing.setdefault(correction.post_id, {})[correction.field] = correction
    return standing


@prepared_objects
def _corrections_in_force(post_ids: Collection[int]) -> QuerySet[Correction]:
    return Correction.objects.in_force().filter(in_values("post", post_ids)).order_by("id")


def latest_sources() -> list[str]:
    """The names of the sources of the latest posts. Names that differ only in case count once."""
    with connection.cursor() as cursor:
        cursor.execute(_LATEST_OF_EACH, [MAX_SOURCES_READ, MAX_SOURCES])
        return [name for (name,) in cursor.fetchall()]


def post_ids_by_key(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    return look_up(Alias, "post_id", keys) | look_up(Post, "id", keys)


def tombstoned_keys(keys: Iterable[Key]) -> set[Key]:
    return set(look_up(Tombstone, "id", keys))


def look_up(model: type[Model], column: str, keys: Iterable[Key]) -> dict[Key, Any]:
    """One column of the rows that have these networks and external ids."""
    ids_by_network = defaultdict(list)
    for network, id in keys:
        ids_by_network[network].append(id)
    found = {}
    for network, ids in ids_by_network.items():
        for id, value in _named(network, ids, model=model, column=column):
            found[network, id] = value
    return found


@prepared
def _named(network: str, ids: list[str], *, model: type[Model], column: str) -> QuerySet[Any]:
    # Or for a source that has just been added, PostgreSQL would read all its network's posts.
    rows = model._default_manager.filter(network=TypicalValue(network))
    return rows.filter(in_values("external_id", ids)).values_list("external_id", column)
