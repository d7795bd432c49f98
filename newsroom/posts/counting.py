"""Hourly counts of posts and verdicts, so that the dashboard reads no post.

Whatever changes a post appends the difference that it made, in its own transaction. Writers thus
never wait for a shared counter, and a post that retention removes stays counted.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import Case, Count, QuerySet, Sum, Value, When
from django.utils import timezone

from classifier.labels import Verdict
from newsroom.accounts.models import ARCHIVE
from newsroom.db.bulk import in_values, insert_new
from newsroom.db.prepared import prepared, prepared_objects
from newsroom.posts.fetching import lock_stored, settled_verdicts
from newsroom.posts.models import Annotation, Counted, HourlyCount, Post
from newsroom.web.pushing import Topic, announce

BAND_FLOORS = (0.1, 0.01, 0.0)  # of the scores of posts that were not flagged
BATCH_SIZE = 20_000
MERGE_BATCH_SIZE = 100  # (kind, hour) pairs

Counts = Counter[tuple[str, int, str]]  # by kind, hour and key


def count_received(at: datetime, posts: int) -> None:
    _append({(Counted.RECEIVED, _hour(at), ""): posts})


@contextmanager
def recounting(post_ids: Collection[int], *, only_verdicts: bool = False) -> Iterator[None]:
    """Wrap any change to these posts' judgements, query matches or verdicts in this."""
    count = _verdict_counts if only_verdicts else _counts
    with transaction.atomic(savepoint=False):
        if connection.features.has_select_for_update:
            lock_stored(post_ids)
        before = count(post_ids)
        yield
        difference = count(post_ids)
        difference.subtract(before)
        _append(difference)
        announce(Topic.POSTS)


def counts_since(kind: Counted, start: datetime) -> QuerySet[HourlyCount]:
    """`start` is on the hour."""
    return HourlyCount.objects.filter(kind=kind, hour__gte=start.timestamp())


def totals_since(kind: Counted, start: datetime) -> Counter[str]:
    return +Counter(dict(counts_since(kind, start).values_list("key").annotate(Sum("posts"))))


def merge_counts() -> None:
    """Replace the rows that have piled up in some hours with their sums."""
    unmerged = HourlyCount.objects.filter(merged=False).values_list("kind", "hour").distinct()
    for kind, hour in list(unmerged[:MERGE_BATCH_SIZE]):
        with transaction.atomic():
            rows = HourlyCount.objects.filter(kind=kind, hour=hour).select_for_update()
            parts = list(rows.order_by("id").values_list("id", "key", "posts")[:BATCH_SIZE])
            sums: Counts = Counter()
            for _id, key, posts in parts:
                sums[kind, hour, key] += posts
            HourlyCount.objects.filter(in_values("id", [id for id, *_ in parts])).delete()
            _append(sums, merged=True)


@transaction.atomic
def rebuild_counts() -> None:
    """From the posts that are stored, for a database that was filled without counting."""
    counts: Counts = Counter()
    every, last = Post.objects.order_by("id").values_list("id", flat=True), 0
    while post_ids := list(every.filter(id__gt=last)[:BATCH_SIZE]):
        counts.update(_counts(post_ids))
        last = post_ids[-1]
    HourlyCount.objects.all().delete()
    _append(counts, merged=True)


def _append(counts: Mapping[tuple[str, int, str], int], *, merged: bool = False) -> None:
    insert_new(
        HourlyCount,
        [
            {"kind": kind, "hour": hour, "key": key, "posts": posts, "merged": merged}
            for (kind, hour, key), posts in counts.items()
            if posts
        ],
    )


def _hour(time: datetime, **other: Any) -> int:
    """The start of the hour in the desk's time zone, which may be half an hour off UTC's."""
    local = time.astimezone(timezone.get_default_timezone())
    return int(local.replace(minute=0, second=0, microsecond=0, **other).timestamp())


def _counts(post_ids: Collection[int]) -> Counts:
    counts: Counts = Counter()
    scored = False
    for received_at, lead, category, floor, number in _judgements(post_ids):
        hour = _hour(received_at)
        counts[Counted.RECEIVED, hour, ""] += number
        if floor:
            kind, key = (Counted.FLAGGED, category) if lead else (Counted.UNFLAGGED, floor)
            counts[kind, hour, key] += number
            scored = True
    for received_at, query, number in _matches(post_ids) if scored else ():
        if query:
            counts[Counted.MATCHED, _hour(received_at), str(query)] += number
    counts.update(_verdict_counts(post_ids))
    return counts


@prepared
def _judgements(post_ids: Collection[int]) -> QuerySet[Any]:
    band = Case(*(When(score__gte=floor, then=Value(str(floor))) for floor in BAND_FLOORS))
    rows = _posts(post_ids).values_list("received_at", "lead", "category", band)
    return rows.annotate(Count("id"))


@prepared
def _matches(post_ids: Collection[int]) -> QuerySet[Any]:
    return _posts(post_ids).values_list("received_at", "query_matches__query").annotate(Count("id"))


def _verdict_counts(post_ids: Collection[int]) -> Counts:
    return Counter(_verdict_keys(post_ids))


def _verdict_keys(post_ids: Collection[int]) -> Iterator[tuple[str, int, str]]:
    """Imported labels are not counted, but one that differs leaves an editor's unsettled."""
    given = _editors_verdicts(post_ids)
    judged = {each.post_id for each in given}
    settled = {each.pk for each in settled_verdicts(judged)}

    received: dict[int, datetime] = {}
    categories, queries = {}, defaultdict(list)
    for post, received_at, category, query in _posts_with_queries(judged):
        received[post], categories[post] = received_at, category
        queries[post].append(str(query or ""))

    for each in sorted(given, key=lambda each: each.created_at):
        hour = _hour(each.created_at)
        if since := received.pop(each.post_id, None):
            waited = max((each.created_at - since).total_seconds(), 0)
            minutes = f"{round(waited / 60, 1):.2g}"  # so that a day has only a few hundred keys
            yield Counted.WAITED, hour, minutes
            yield Counted.WAITED_BY_DAY, _hour(each.created_at, hour=0), minutes
        if each.pk not in settled or each.verdict == Verdict.RELAY:
            continue
        is_lead = each.verdict == Verdict.LEAD
        if is_lead:
            yield Counted.CONFIRMED, hour, each.category or categories[each.post_id]
        if each.model_lead:
            yield Counted.CHECKED, hour, each.verdict
        for key in queries[each.post_id]:
            yield Counted.QUERY_LEADS if is_lead else Counted.QUERY_NOISE, hour, key


@prepared_objects
def _editors_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    verdicts = Annotation.objects.in_force().filter(in_values("post", post_ids))
    return verdicts.exclude(editor__username=ARCHIVE)


@prepared
def _posts_with_queries(post_ids: Collection[int]) -> QuerySet[Any]:
    return _posts(post_ids).values_list("id", "received_at", "category", "query_matches__query")


def _posts(post_ids: Collection[int]) -> QuerySet[Post]:
    return Post.objects.filter(in_values("id", post_ids))
