"""Picking the arriving posts that are scored first in a surge."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.dispatch import receiver

from classifier.text.query import Or, QueryMatcher, fold, term_for
from newsroom.posts.queue import posts_arriving
from newsroom.rules.models import INCIDENT_WORD, Phrase, current_revision
from newsroom.rules.rulebook import parsed_queries


@receiver(posts_arriving)
def priority_texts(texts: Sequence[str], **_: Any) -> set[str]:
    """Those that hold an incident word or match a query."""
    matcher = priority_matcher(current_revision())
    return set(filter(matcher.matches_any, texts))


@lru_cache(maxsize=1)
def priority_matcher(revision: int) -> QueryMatcher[int | None]:
    listed = Phrase.objects.filter(kind=INCIDENT_WORD).values_list("text", flat=True)
    words = Or(tuple(map(term_for, filter(fold, listed))))
    return QueryMatcher(dict([(None, words), *parsed_queries().items()]))
