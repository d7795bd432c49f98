"""The desk's rules, in the form that the classifier takes."""

import logging
from collections import defaultdict
from dataclasses import dataclass

from classifier.judgement import PhraseKind
from classifier.signals.lexicon import Lexicon
from classifier.text.query import QuerySet, QuerySyntaxError, parse
from newsroom.rules.models import INCIDENT_WORD, Phrase, Query, current_revision

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rulebook:
    revision: int
    lexicon: Lexicon
    queries: QuerySet[int]  # keyed by `Query.id`


def load_rulebook() -> Rulebook:
    # Read first: an edit made meanwhile then leaves this rulebook out of date, never mislabelled.
    revision = current_revision()
    listed = defaultdict(list)
    for kind, text in Phrase.objects.order_by("id").values_list("kind", "text"):
        listed[kind].append(text)
    queries = {}
    for query in Query.objects.filter(enabled=True):
        try:
            queries[query.pk] = parse(query.source)
        except QuerySyntaxError as error:
            logger.error("The query %r is skipped: %s", query.name, error)
    lexicon = Lexicon({kind: listed[kind] for kind in PhraseKind}, listed[INCIDENT_WORD])
    return Rulebook(revision, lexicon, QuerySet(queries))
