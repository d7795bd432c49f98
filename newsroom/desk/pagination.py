"""One page of a list, with each set of copies folded into its earliest post."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from django.db.models import Count, Max, Q, QuerySet

from newsroom.db.bulk import in_values
from newsroom.desk.plea_copies import CopyGroup, copy_groups, last_verdicts
from newsroom.desk.selection import Selection, Show
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted

# The same words a day after a verdict may well be about another incident.
VERDICT_COVERS = timedelta(days=1)
ROWS_PER_CARD = 1.6  # in the first read, which then seldom needs a second
LONGEST_READ = 12_800  # rows
COPIES_READ = 200  # of one text; the rest are only counted, from an index

_Row = tuple[int, int, datetime, bool]  # id, copy key, when it was received, life at risk


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    ids: list[int]
    has_next: bool


def folded_page(selection: Selection, number: int, size: int) -> Page:
    start = (number - 1) * size
    groups = _groups(selection, min(int(ROWS_PER_CARD * number * size), LONGEST_READ))
    found = list(islice(groups, start, start + size + 1))
    shown = dict(found[:size])
    if selection.show != Show.DISPUTED:  # each disputed post needs a ruling of its own
        copied = [key for key in shown if isinstance(key, int)]
        pleas = [key for key in shown if isinstance(key, CopyGroup)]
        shown.update(_earliest(selection, copied).items())
        shown.update(_earliest_pleas(selection, pleas).items())
    return Page(number, list(shown.values()), len(found) > size)


def count_copies(keys: Collection[int]) -> dict[int, int]:
    """How many posts have each copy key. Past `COPIES_READ`, muted authors' count too."""
    counts = _copy_counts(Post.objects.all(), keys)  # a deleted post has a key of its own
    if few := [key for key, count in counts.items() if 1 < count <= COPIES_READ]:
        counts |= dict.fromkeys(few, 1) | _copy_counts(without_muted(Post.objects.all()), few)
    return counts


def _copy_counts(posts: QuerySet[Post], keys: Collection[int]) -> dict[int, int]:
    if not keys:
        return {}
    copies = posts.filter(in_values("copy_key", keys))
    return dict(copies.values_list("copy_key").annotate(Count("id")))


def _last_reviewed(keys: Collection[int]) -> dict[int, datetime]:
    copies = Post.objects.filter(in_values("copy_key", keys))
    verdicts = Annotation.objects.in_force().filter(post__in=copies)
    return dict(verdicts.values_list("post__copy_key").annotate(Max("created_at")))


def _groups(selection: Selection, first_read: int) -> Iterator[tuple[int | CopyGroup, int]]:
    """Each copy key or plea once, with the post that gives it its place in the list."""
    seen: set[int | CopyGroup] = set()
    for read in _stretches(selection, first_read):
        pleas = [id for id, *_, at_risk in read if at_risk and selection.show != Show.DISPUTED]
        families = copy_groups(pleas)
        reviewed, answered = {}, {}
        if selection.show == Show.OPEN:
            answered = last_verdicts(set(families.values()) - seen)
            reviewed = _last_reviewed({key for _, key, *_ in read} - seen)
        for id, key, received_at, _ in read:
            covered = key in reviewed and received_at < reviewed[key] + VERDICT_COVERS
            family = families.get(id)
            if family in answered:  # an address that came after the verdict has not been seen
                covered |= received_at < answered[family]
            if not (covered or key in seen or family in seen):
                yield family or key, id
            if not covered:
                seen.update([key, family or key])


def _stretches(selection: Selection, length: int) -> Iterator[list[_Row]]:
    start = 0
    for posts in selection.beginnings():
        rows = posts.values_list("id", "copy_key", "received_at", "life_at_risk")
        while read := list(rows[start : start + length]):
            yield read
            start += len(read)
            if len(read) < length:
                break
            length = min(2 * length, LONGEST_READ)


def _earliest(selection: Selection, keys: Collection[int]) -> dict[int, int]:
    """Of a text with very many copies, among the first that were received."""
    counts = {
        key: count for key, count in _copy_counts(Post.objects.all(), keys).items() if count > 1
    }
    if not counts:
        return {}
    copies = selection.checked().values_list("created_at", "id", "copy_key")
    many = [key for key, count in counts.items() if count > COPIES_READ]
    found = list(copies.filter(copy_key__in=counts.keys() - many))
    for key in many:
        found += copies.filter(copy_key=key).order_by("id")[:COPIES_READ]
    return {key: id for _, id, key in sorted(found, reverse=True)}  # the last of a key is kept


def _earliest_pleas(selection: Selection, families: Collection[CopyGroup]) -> dict[CopyGroup, int]:
    answered = last_verdicts(families) if selection.show == Show.OPEN else {}
    wanted = set(families)
    if not wanted:
        return {}
    firsts = Q(report__family__in=[family.first_post for family in families])
    rows = selection.checked().filter(firsts, life_at_risk=True).order_by("-created_at", "-id")
    earliest = {}
    for *key, id, at in rows.values_list("report__incident", "report__family", "id", "received_at"):
        if (family := CopyGroup(*key)) in wanted and at >= answered.get(family, at):
            earliest[family] = id
    return earliest
