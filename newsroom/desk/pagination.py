"""One page of a list, with copies folded into their earliest post, or why the list is empty."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum, auto
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Count, Q, QuerySet

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.desk.plea_copies import CopyGroup, copy_groups, last_verdicts
from newsroom.desk.query_planner import Plan
from newsroom.desk.selection import Selection, Show
from newsroom.posts.models import Annotation, Lane, Post
from newsroom.rules.muting import without_muted

# The same words a day after a verdict may well be about another incident.
VERDICT_HIDES_COPIES_FOR = timedelta(days=1)
ROWS_PER_CARD = 1.6  # rows fetched per card at first, so that a second query is seldom needed
MAX_CHUNK_ROWS = 12_800  # rows
MAX_COPIES_READ = 200  # of one text; the rest are only counted, from an index
WHOLE_LIST_BATCH = 1_000  # rows or cards

Item = TypeVar("Item")
_COLUMNS = ("id", "copy_key", "received_at", "life_at_risk")
_Row = tuple[int, int, datetime, bool]
_Group = tuple[int | CopyGroup, int]  # a copy key or a plea, and the post that gives it its place


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    ids: list[int]
    has_next: bool


def folded_page(selection: Selection, number: int, size: int) -> Page:
    start, plan = (number - 1) * size, selection.plan()
    chunks = _row_chunks(plan, min(int(ROWS_PER_CARD * (number + 1) * size), MAX_CHUNK_ROWS))
    found = list(islice(_distinct_posts(selection, chunks), start, start + size + 1))
    return Page(number, _shown_posts(selection, plan, found[:size]), len(found) > size)


def folded_ids(selection: Selection) -> Iterator[int]:
    """The post on each card, through all the pages."""
    rows = selection.posts().values_list(*_COLUMNS).iterator()
    for groups in _batched(_distinct_posts(selection, _batched(rows))):
        yield from _shown_posts(selection, selection.plan(), groups)


def _batched(items: Iterator[Item]) -> Iterator[list[Item]]:
    while batch := list(islice(items, WHOLE_LIST_BATCH)):
        yield batch


def _shown_posts(selection: Selection, plan: Plan, groups: Iterable[_Group]) -> list[int]:
    shown = dict(groups)
    if selection.show != Show.DISPUTED:  # each disputed post needs a ruling of its own
        copied = [key for key in shown if isinstance(key, int)]
        pleas = [key for key in shown if isinstance(key, CopyGroup)]
        shown.update(_earliest(plan, copied).items())
        shown.update(_earliest_pleas(selection, plan, pleas).items())
    return list(shown.values())


def count_copies(keys: Collection[int]) -> dict[int, int]:
    """How many posts have each copy key. Past `MAX_COPIES_READ`, muted authors' count too."""
    counts = dict(_copy_counts(keys))  # a deleted post has a key of its own
    few = [key for key, count in counts.items() if 1 < count <= MAX_COPIES_READ]
    return counts | dict.fromkeys(few, 1) | dict(_copy_counts(few, muted=False))


@prepared
def _copy_counts(keys: Collection[int], *, muted: bool = True) -> QuerySet[Any]:
    copies = Post.objects.filter(in_values("copy_key", keys))
    counted = copies if muted else without_muted(copies)
    return counted.values_list("copy_key").annotate(Count("id"))


@prepared
def _verdict_times(keys: Collection[int]) -> QuerySet[Any]:
    """The latest last."""
    copies = Post.objects.filter(in_values("copy_key", keys))
    verdicts = Annotation.objects.in_force().filter(post__in=copies)
    return verdicts.values_list("post__copy_key", "created_at").order_by("created_at")


def _distinct_posts(selection: Selection, chunks: Iterable[list[_Row]]) -> Iterator[_Group]:
    """Each copy key or plea once, without the copies that a verdict has taken out of review."""
    seen: set[int | CopyGroup] = set()
    for chunk in chunks:
        pleas = [id for id, *_, at_risk in chunk if at_risk and selection.show != Show.DISPUTED]
        groups = copy_groups(pleas)
        reviewed, group_reviewed = {}, {}
        if selection.show == Show.OPEN:
            group_reviewed = last_verdicts(set(groups.values()) - seen)
            reviewed = dict(_verdict_times({key for _, key, *_ in chunk if key not in seen}))
        for id, key, received_at, _ in chunk:
            hidden = key in reviewed and received_at < reviewed[key] + VERDICT_HIDES_COPIES_FOR
            group = groups.get(id)
            if group in group_reviewed:  # an address that came after the verdict has not been seen
                hidden |= received_at < group_reviewed[group]
            if not (hidden or key in seen or group in seen):
                yield group or key, id
            if not hidden:
                seen.update([key, group or key])


def _row_chunks(plan: Plan, length: int) -> Iterator[list[_Row]]:
    start = 0
    for posts in plan.prefixes():
        rows = posts.values_list(*_COLUMNS)
        while chunk := list(rows[start : start + length]):
            yield chunk
            start += len(chunk)
            if len(chunk) < length:
                break
            length = min(4 * length, MAX_CHUNK_ROWS)


def _earliest(plan: Plan, keys: Collection[int]) -> dict[int, int]:
    """The earliest post with each copy key, among the first `MAX_COPIES_READ` received."""
    counts = {key: count for key, count in _copy_counts(keys) if count > 1}
    if not counts:
        return {}
    copies = plan.unordered().values_list("created_at", "id", "copy_key")
    many = [key for key, count in counts.items() if count > MAX_COPIES_READ]
    found = list(copies.filter(in_values("copy_key", counts.keys() - many)))
    for key in many:
        found += copies.filter(copy_key=key).order_by("id")[:MAX_COPIES_READ]
    return {key: id for _, id, key in sorted(found, reverse=True)}  # the last of a key is kept


def _earliest_pleas(
    selection: Selection, plan: Plan, groups: Collection[CopyGroup]
) -> dict[CopyGroup, int]:
    group_reviewed = last_verdicts(groups) if selection.show == Show.OPEN else {}
    wanted = set(groups)
    if not wanted:
        return {}
    in_groups = Q(report__original_post_id__in=[group.first_post for group in groups])
    rows = plan.unordered().filter(in_groups, life_at_risk=True).order_by("-created_at", "-id")
    earliest = {}
    for *key, id, at in rows.values_list(
        "report__incident", "report__original_post_id", "id", "received_at"
    ):
        if (group := CopyGroup(*key)) in wanted and at >= group_reviewed.get(group, at):
            earliest[group] = id
    return earliest


class EmptyReason(StrEnum):
    """`desk/empty.html` has a message for each."""

    NO_POSTS = auto()
    PAST_THE_END = auto()
    NO_DISPUTES = auto()
    QUIET_PERIOD = auto()
    SCORING = auto()
    ALL_REVIEWED = auto()
    NONE_REVIEWED = auto()
    NO_MATCH = auto()


def why_empty(selection: Selection, page: int) -> EmptyReason:
    if selection.show == Show.DISPUTED and page == 1:
        return EmptyReason.NO_DISPUTES
    if not Post.objects.present().exists():
        return EmptyReason.NO_POSTS
    if page > 1:
        return EmptyReason.PAST_THE_END
    if not Selection(hours=selection.hours, with_muted=True).posts().exists():
        return EmptyReason.QUIET_PERIOD
    if selection.is_ranked and Post.objects.filter(lane__lt=Lane.RESCORE).exists():
        return EmptyReason.SCORING
    by_verdicts = {
        Show.OPEN.value: EmptyReason.ALL_REVIEWED,
        Show.REVIEWED.value: EmptyReason.NONE_REVIEWED,
    }
    if selection.show in by_verdicts and replace(selection, show=Show.ALL).posts().first():
        return by_verdicts[selection.show]
    return EmptyReason.NO_MATCH
