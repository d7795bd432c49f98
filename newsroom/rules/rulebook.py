"""The desk's rules, in the form that the classifier takes."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils import timezone

from classifier.judgement import PhraseKind
from classifier.signals.lexicon import Lexicon
from classifier.text import query as language
from newsroom.rules.models import INCIDENT_WORD, Phrase, Query, current_revision

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rulebook:
    revision: int
    lexicon: Lexicon
    queries: language.QueryMatcher[int]  # keyed by `Query.id`


def load_rulebook() -> Rulebook:
    # Read first: an edit made meanwhile then leaves this rulebook out of date, never mislabelled.
    revision = current_revision()
    phrases = Phrase.objects.exclude(expires_at__lte=timezone.now()).order_by("id")
    lexicon = build_lexicon(phrases.values_list("kind", "text"))
    return Rulebook(revision, lexicon, language.QueryMatcher(parsed_queries()))


def build_lexicon(phrases: Iterable[tuple[str, str]]) -> Lexicon:
    """From each phrase's list and text."""
    listed = defaultdict(list)
    for kind, text in phrases:
        listed[kind].append(text)
    return Lexicon({kind: listed[kind] for kind in PhraseKind}, listed[INCIDENT_WORD])


def parsed_queries() -> dict[int, language.Query]:
    """Those that are switched on, by id."""
    queries = {}
    for query in Query.objects.filter(enabled=True):
        try:
            queries[query.pk] = language.parse(query.source)
        except language.QuerySyntaxError as error:
            logger.error("The query %r is skipped: %s", query.name, error)
    return queries
