"""Finding the first posts of a list without reading the others.

If few posts pass a filter, its index should drive the query. If many do, it should be checked while
scanning in the list's order. SQLite has no statistics that would tell 火事 from の, so the
candidates are counted here, up to a cap. PostgreSQL uses its own, except where they mislead it.

Some lists still cost more as posts accumulate: filters that each pass very many posts but
together almost none, a common word by score if only low scores have it, and on PostgreSQL a word
that is not common.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from operator import itemgetter
from typing import Any, Self

from django.db import connection
from django.db.models import BigIntegerField, F, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In

from newsroom.db.planner_hints import in_subquery
from newsroom.posts.models import Post
from newsroom.posts.models.post import BY_PRIORITY

FEW_POSTS = 3_000  # up to this many are read and sorted whole
MAX_ID_SET = 50_000  # up to this many ids are held as a set, so that skipping a post reads no row
TOP_POSTS = 20_000  # so many are scanned by priority, before the smallest set of ids is sorted
PREFIX_GROWTH = 8
LATEST_POSTS = 2_000, 20_000  # PostgreSQL tries these first, or it may sort all that pass a filter


@dataclass(frozen=True, slots=True)
class Candidates:
    """The ids, from an index, of the posts that may pass a filter."""

    sql: str
    parameters: Sequence[Any]
    in_order: bool = True  # the index is by id
    # They may come in bursts, while PostgreSQL assumes that they are spread evenly.
    clustered: bool = False

    @classmethod
    def of(cls, rows: QuerySet[Any], column: str = "id", **traits: bool) -> Self:
        sql, parameters = rows.values_list(column).query.sql_with_params()
        return cls(sql, parameters, **traits)

    def ids(self, first_id: int) -> RawSQL:
        return RawSQL(*self._select(first_id))

    def some(self, first_id: int, limit: int) -> RawSQL:
        sql, parameters = self._select(first_id)
        return RawSQL(f"{sql} LIMIT {limit}", parameters)

    def count(self, first_id: int, limit: int) -> int:
        sql, parameters = self._select(first_id)
        return _fetch_row(f"SELECT count(*) FROM ({sql} LIMIT {limit}) AS capped", parameters)[0]

    def latest(self, first_id: int, skipped: int) -> int | None:
        sql, parameters = self._select(first_id)
        return _fetch_row(f"SELECT ({sql} ORDER BY id DESC LIMIT 1 OFFSET {skipped})", parameters)[
            0
        ]

    def _select(self, first_id: int) -> tuple[str, list[Any]]:
        id = "id" if self.in_order else "id + 0"  # which keeps SQLite on the filter's own index
        sql = f"WITH found(id) AS ({self.sql}) SELECT id FROM found WHERE {id} >= %s"
        return sql, [*self.parameters, first_id]


@dataclass(frozen=True, slots=True)
class Plan:
    """The posts of a `Selection`, and what is known about where they are."""

    matching: QuerySet[Post]
    filters: Sequence[Candidates]
    first_id: int
    few: bool  # there are no more than `FEW_POSTS` from `first_id` on
    ranking: tuple[str, ...]  # none for the order of arrival

    def prefixes(self) -> Iterator[QuerySet[Post]]:
        """Ever longer prefixes of the list, for a caller that wants only its first pages."""
        if self.ranking:
            yield from _by_rank(self)
        else:
            yield from _by_arrival(self.matching.order_by("-id"), self.filters, self.first_id)

    def unordered(self) -> QuerySet[Post]:
        """For a caller that narrows them by another index."""
        return self.matching.filter(id__gte=self.first_id)

    def count(self, limit: int) -> int:
        """Copies included. It stops counting at `limit`."""
        # Any will do, so a filter's index need not be in the order of the list.
        unsorted = [each for each in _needing_counts(self.filters) if not each.in_order]
        tries = [
            self.matching.filter(in_subquery(c.some(self.first_id, 2 * limit))) for c in unsorted
        ]
        count = 0
        whole = self.prefixes() if _needing_counts(self.filters) else [self.unordered()]
        for posts in chain(tries, whole):
            if (count := posts.order_by()[:limit].count()) == limit:
                break
        return count


def period_start(since: datetime) -> tuple[int, bool]:
    """The lowest id that was received from then on, and whether those posts are few."""
    # Batches that race take their ids in a slightly different order from their times.
    earliest = "SELECT id FROM posts_post WHERE received_at >= %s ORDER BY received_at"
    first_id, count = _fetch_row(
        f"SELECT min(id), count(*) FROM ({earliest} LIMIT {FEW_POSTS}) AS earliest",
        [connection.ops.adapt_datetimefield_value(since)],
    )
    return first_id or BigIntegerField.MAX_BIGINT, count < FEW_POSTS


def _by_rank(plan: Plan) -> Iterator[QuerySet[Post]]:
    posts, first_id = plan.matching.order_by(*plan.ranking), plan.first_id
    filters = [Candidates.of(Post.objects.all())] if plan.few else plan.filters
    id_sets = []
    for candidates in _needing_counts(filters):
        ids = candidates.ids(first_id)
        if (count := candidates.count(first_id, MAX_ID_SET)) <= FEW_POSTS:
            yield posts.filter(in_subquery(ids)) if count else posts.none()
            return
        if count < MAX_ID_SET:
            id_sets.append((count, ids))
    id_sets.sort(key=itemgetter(0))
    on_sqlite, by_priority = connection.vendor == "sqlite", plan.ranking == BY_PRIORITY
    # PostgreSQL cannot skip a post without reading its row.
    in_sets = [In(F("id") + 0, ids) for _count, ids in id_sets if on_sqlite]
    # With no period to narrow them, it may also choose to sort every match.
    if by_priority and (id_sets or (filters and not on_sqlite and not first_id)):
        for lowest in Post.objects.ranked().values_list("rank", flat=True)[TOP_POSTS:][:1]:
            yield posts.filter(*in_sets, rank__gte=lowest)
    # A list that is shorter than a page would have the scan go through every post.
    if id_sets and (by_priority or not on_sqlite):
        yield posts.filter(in_subquery(id_sets[0][1]), *in_sets[1:])
    else:
        yield posts.filter(*in_sets)


def _by_arrival(
    posts: QuerySet[Post], filters: Sequence[Candidates], first_id: int
) -> Iterator[QuerySet[Post]]:
    is_filtered, filters = bool(filters), _needing_counts(filters)
    for candidates in filters:
        if (count := candidates.count(first_id, FEW_POSTS)) < FEW_POSTS:
            yield posts.filter(in_subquery(candidates.ids(first_id))) if count else posts.none()
            return
    if driving := next((each for each in filters if each.in_order), None):
        length = FEW_POSTS
        while lowest_id := driving.latest(first_id, length):
            yield posts.filter(in_subquery(driving.ids(lowest_id)))
            length *= PREFIX_GROWTH
        yield posts.filter(id__in=driving.ids(first_id))
        return
    if is_filtered and connection.vendor == "postgresql":
        [last_id] = _fetch_row("SELECT coalesce(max(id), 0) FROM posts_post", [])
        yield from (
            posts.filter(id__gte=last_id - n) for n in LATEST_POSTS if last_id - n > first_id
        )
    yield posts.filter(id__gte=first_id)


def _needing_counts(filters: Sequence[Candidates]) -> list[Candidates]:
    return [each for each in filters if each.clustered or connection.vendor == "sqlite"]


def _fetch_row(sql: str, parameters: Sequence[Any]) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()
