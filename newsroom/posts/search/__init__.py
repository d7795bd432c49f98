"""Full-text search of the stored posts, in the query language.

Trigram indexes miss 火 and 火事, so each database gets an index of shorter pieces.
"""

from collections.abc import Collection, Iterable, Mapping
from types import ModuleType

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from classifier.text.query_tree import And, Not, Or, Query, Term, fold
from newsroom.db.bulk import in_values, insert_new
from newsroom.posts.models import Post, SearchEntry
from newsroom.posts.search import postgresql, sqlite


def matches(query: Query) -> Q:
    """A filter for posts that agrees with the workers' matching of the same parsed query."""
    return Q(pk__in=RawSQL(*select_matches(query)))


def matches_per_row(query: Query) -> Q:
    """As `matches`, but checked for each post that is read, without listing every match first.

    PostgreSQL is left to choose between the two.
    """
    check, size = _row_condition(query)
    if _backend() is postgresql or size > sqlite.MAX_ROW_CHECK_SIZE:
        return matches(query)
    return Q(Exists(SearchEntry.objects.filter(check, post=OuterRef("pk"))))


def matching_among(query: Query, post_ids: Collection[int]) -> set[int]:
    """For up to some thousands of posts, whose rows it does not read."""
    check, size = _row_condition(query)
    if size > _backend().MAX_ROW_CHECK_SIZE:
        check = matches(query)
    entries = SearchEntry.objects.filter(in_values("post", post_ids), check)
    return set(entries.values_list("post", flat=True))


def select_matches(query: Query) -> tuple[str, list[str]]:
    """SQL for the ids of the matching posts, and its parameters."""
    return _backend().select_matches(query)


def index_posts(posts: QuerySet[Post]) -> None:
    """Index those of `posts` that are present and not yet indexed."""
    texts = posts.filter(deleted_at__isnull=True, search_entry__isnull=True)
    by_id = dict(texts.order_by("id").values_list("id", "text"))
    index_terms(dict(zip(by_id, terms_of(by_id.values()), strict=True)))


def terms_of(texts: Iterable[str]) -> list[str]:
    return list(map(_backend().terms, map(fold, texts)))


def index_terms(by_post_id: Mapping[int, str]) -> None:
    """In the order of the ids, in which SQLite's index takes them fastest."""
    insert_new(SearchEntry, [{"post": id, "terms": terms} for id, terms in by_post_id.items()])


@transaction.atomic
def reindex_posts(posts: QuerySet[Post]) -> None:
    """Call after editing posts or marking them deleted. A removed row needs no call."""
    SearchEntry.objects.filter(post__in=posts).delete()
    index_posts(posts)


def _row_condition(query: Query) -> tuple[Q, int]:
    """The query as a condition on one `SearchEntry`, and how many words and operators it has."""
    match query:
        case Term(text):
            return Q(GreaterThan(StrIndex("terms", Value(_backend().terms(text))), 0)), 1
        case Not(part):
            condition, size = _row_condition(part)
            return ~condition, size + 1
        case And(parts) | Or(parts):
            conditions, sizes = zip(*map(_row_condition, parts), strict=True)
            connector = Q.AND if isinstance(query, And) else Q.OR
            return Q(*conditions, _connector=connector), sum(sizes) + 1


def _backend() -> ModuleType:
    return postgresql if connection.vendor == "postgresql" else sqlite
