"""Reading and locking stored posts, and reading their verdicts, corrections and source names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from newsroom.db.bulk import in_values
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
    if not ids:
        return set()
    posts = Post.objects.filter(in_values("id", ids)).select_for_update().order_by("id")
    return set(posts.values_list("id", flat=True))


def lock_posts(ids: Collection[int]) -> None:
    """As `lock_stored`, but raises `PostGone` if any is missing."""
    if lock_stored(ids) != set(ids):
        raise PostGone


def posts_by_id(ids: Collection[int]) -> list[Post]:
    return list(Post.objects.filter(in_values("id", ids)).order_by("id")) if ids else []


def standing_verdicts(post_ids: Collection[int]) -> list[Annotation]:
    """With their editors, oldest first."""
    # Every card needs these, and `standing()` takes longer to compile than this takes to run.
    verdicts = Annotation.objects.in_force().filter(in_values("post", post_ids)).order_by("id")
    latest = {(each.post_id, each.editor_id): each for each in verdicts.select_related("editor")}
    return sorted(latest.values(), key=lambda verdict: verdict.pk)


def settled_ids(posts_by_verdict: Mapping[int, int]) -> set[int]:
    """Given the id of every verdict in force on some posts, those that settle their post."""
    per_post = Counter(posts_by_verdict.values())
    settled = {id for id, post in posts_by_verdict.items() if per_post[post] == 1}
    # Only for these, since `settled()` takes milliseconds to compile.
    if several := [post for post, number in per_post.items() if number > 1]:
        found = Annotation.objects.filter(in_values("post", several)).settled()
        settled.update(found.values_list("id", flat=True))
    return settled


def standing_corrections(post_ids: Collection[int]) -> dict[int, dict[str, Correction]]:
    """By post id and field, with their editors. Posts without any are left out."""
    corrections = Correction.objects.in_force().filter(in_values("post", post_ids))
    standing: dict[int, dict[str, Correction]] = {}
    for correction in corrections.select_related("editor").order_by("id"):
        standing.setdefault(correction.post_id, {})[correction.field] = correction
    return standing


def latest_sources() -> list[str]:
    """The names of the sources of the latest posts. Names that differ only in case count once."""
    with connection.cursor() as cursor:
        cursor.execute(_LATEST_OF_EACH, [MAX_SOURCES_READ, MAX_SOURCES])
        return [name for (name,) in cursor.fetchall()]


def post_ids_by_key(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    return _look_up(Alias.objects.all(), "post_id", keys) | _look_up(Post.objects.all(), "id", keys)


def tombstoned_keys(keys: Iterable[Key]) -> set[Key]:
    return set(_look_up(Tombstone.objects.all(), "id", keys))


def _look_up(rows: QuerySet[Any], column: str, keys: Iterable[Key]) -> dict[Key, int]:
    ids_by_network = defaultdict(list)
    for network, id in keys:
        ids_by_network[network].append(id)
    found = {}
    for network, ids in ids_by_network.items():
        matching = rows.filter(in_values("external_id", ids), network=network)
        for id, value in matching.values_list("external_id", column):
            found[network, id] = value
    return found
