"""One page of a list, with each set of copies folded into its earliest post."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from django.db.models import Count, Max, QuerySet

from newsroom.desk.selection import Selection, Show
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted

# The same words a day after a verdict may well be about another incident.
VERDICT_COVERS = timedelta(days=1)
FIRST_READ, LONGEST_READ = 200, 12_800  # rows


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    ids: list[int]
    has_next: bool


def folded_page(selection: Selection, number: int, size: int) -> Page:
    posts = selection.posts()
    groups = _groups(posts, skip_reviewed=selection.show == Show.OPEN)
    start = (number - 1) * size
    found = list(islice(groups, start, start + size + 1))
    shown = dict(found[:size])
    if selection.show != Show.DISPUTED:  # each disputed post needs a ruling of its own
        shown |= _earliest(posts, shown)
    return Page(number, list(shown.values()), len(found) > size)


def count_copies(keys: Collection[int]) -> dict[int, int]:
    """How many posts have each copy key."""
    copies = without_muted(Post.objects.present().filter(copy_key__in=keys))
    return dict(copies.values_list("copy_key").annotate(Count("id")))


def _groups(posts: QuerySet[Post], *, skip_reviewed: bool) -> Iterator[tuple[int, int]]:
    """Each copy key once, with the post that gives it its place in the list."""
    seen: set[int] = set()
    rows = posts.values_list("id", "copy_key", "received_at")
    start, length = 0, FIRST_READ
    while read := list(rows[start : start + length]):
        keys = {key for _, key, _ in read} - seen
        verdicts = Annotation.objects.in_force().filter(post__copy_key__in=keys)
        latest = verdicts.values_list("post__copy_key").annotate(Max("created_at"))
        reviewed = dict(latest) if skip_reviewed else {}
        for id, key, received_at in read:
            covered = key in reviewed and received_at < reviewed[key] + VERDICT_COVERS
            if key not in seen and not covered:
                seen.add(key)
                yield key, id
        if len(read) < length:
            return
        start, length = start + length, min(4 * length, LONGEST_READ)


def _earliest(posts: QuerySet[Post], keys: Collection[int]) -> dict[int, int]:
    if not (copied := [key for key, count in count_copies(keys).items() if count > 1]):
        return {}
    copies = posts.filter(copy_key__in=copied).order_by("-created_at", "-id")
    return dict(copies.values_list("copy_key", "id"))  # the last of each key is the one kept
