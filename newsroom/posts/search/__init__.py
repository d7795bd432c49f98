"""The query language over all stored posts.

Trigram indexes miss 火 and 火事, so each database gets an index of shorter pieces.
"""

from types import ModuleType

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from classifier.text.query_tree import Query, fold
from newsroom.posts.models import Post, SearchEntry
from newsroom.posts.search import postgresql, sqlite


def matches(query: Query) -> Q:
    """A filter for posts that agrees with the workers' matching of the same parsed query."""
    return Q(pk__in=RawSQL(*_index().select_matches(query)))


def index_posts(posts: QuerySet[Post]) -> None:
    """Index those of `posts` that are present and not yet indexed."""
    index = _index()
    texts = posts.filter(deleted_at__isnull=True, search_entry__isnull=True)
    # Many rows a statement, since FTS5 writes a segment at the end of each.
    SearchEntry.objects.bulk_create(
        SearchEntry(post_id=id, terms=index.terms(fold(text)))
        for id, text in texts.order_by("id").values_list("id", "text")
    )


@transaction.atomic
def reindex_posts(posts: QuerySet[Post]) -> None:
    """Call after editing posts or marking them deleted. A removed row needs no call."""
    SearchEntry.objects.filter(post__in=posts).delete()
    index_posts(posts)


def _index() -> ModuleType:
    return postgresql if connection.vendor == "postgresql" else sqlite
