"""Finding the first posts of a list without reading the others.

A filter that few posts pass should lead the way, and one that many pass should be checked while
walking the list's order. PostgreSQL chooses by its statistics. SQLite has none that would tell
火事 from の, so the candidates are counted here, up to a cap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In

from newsroom.posts.models import Post

FEW_POSTS = 3_000  # are read and sorted whole
LISTED_POSTS = 50_000  # are held as a set of ids, so that passing over the others reads no row
WIDENING = 8


@dataclass(frozen=True, slots=True)
class Candidates:
    """The ids, from an index, of the posts that may pass a filter."""

    sql: str
    parameters: Sequence[Any]
    in_order: bool = True  # the index is by id

    @classmethod
    def of(cls, rows: QuerySet[Any], column: str = "id", *, in_order: bool = True) -> Self:
        return cls(*rows.values_list(column).query.sql_with_params(), in_order)

    def ids(self, first_id: int) -> RawSQL:
        return RawSQL(*self._select(first_id))

    def count(self, first_id: int, most: int) -> int:
        sql, parameters = self._select(first_id)
        return _value(f"SELECT count(*) FROM ({sql} LIMIT {most})", parameters)

    def latest(self, first_id: int, skipped: int) -> int | None:
        sql, parameters = self._select(first_id)
        return _value(f"SELECT ({sql} ORDER BY id DESC LIMIT 1 OFFSET {skipped})", parameters)

    def _select(self, first_id: int) -> tuple[str, list[Any]]:
        id = "id" if self.in_order else "+id"  # the plus keeps SQLite on the filter's own index
        sql = f"WITH found(id) AS ({self.sql}) SELECT id FROM found WHERE {id} >= %s"
        return sql, [*self.parameters, first_id]


def by_score(
    posts: QuerySet[Post], filters: Sequence[Candidates], first_id: int, *, few: bool
) -> QuerySet[Post]:
    """`few` says that there are no more than `FEW_POSTS` from `first_id` on."""
    if connection.vendor != "sqlite":
        return posts
    if few:
        filters = [Candidates.of(Post.objects.all())]
    for candidates in filters:
        count = candidates.count(first_id, LISTED_POSTS)
        if count <= FEW_POSTS:
            return posts.filter(id__in=candidates.ids(first_id))
        if count < LISTED_POSTS:
            posts = posts.filter(In(F("id") + 0, candidates.ids(first_id)))
    return posts


def by_arrival(
    posts: QuerySet[Post], filters: Sequence[Candidates], first_id: int
) -> Iterator[QuerySet[Post]]:
    """Ever longer beginnings of the list. The last is all of it."""
    narrowed = Q(id__gte=first_id)
    if connection.vendor == "sqlite":
        few = (each for each in filters if each.count(first_id, FEW_POSTS) < FEW_POSTS)
        leading = next(few, None)
        if not leading and (leading := next((each for each in filters if each.in_order), None)):
            length = FEW_POSTS
            while reached := leading.latest(first_id, length):
                yield posts.filter(id__in=leading.ids(reached))
                length *= WIDENING
        if leading:
            narrowed = Q(id__in=leading.ids(first_id))
    yield posts.filter(narrowed)


def _value(sql: str, parameters: Sequence[Any]) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()[0]
