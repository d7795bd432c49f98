"""The desk's rules, in the form that the classifier takes."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from classifier.judgement import PhraseKind
from classifier.signals.lexicon import Lexicon
from classifier.text import query as language
from newsroom.rules.edits import rule_from
from newsroom.rules.models import (
    INCIDENT_WORD,
    Change,
    ChangeAction,
    Phrase,
    Query,
    RuleKind,
    current_revision,
)

# Longer than any change of rules or model reaches back when it has posts judged again.
EXPIRED_REMEMBERED_FOR = timedelta(days=2)

logger = logging.getLogger(__name__)

Listed = tuple[str, str, bool]  # a phrase's list, its text, and whether it counts always


@dataclass(frozen=True)
class Rulebook:
    revision: int
    queries: language.QueryMatcher[int]  # keyed by `Query.id`
    phrases: Sequence[Listed]
    expired: Mapping[Listed, datetime]  # recently, and when

    @cached_property
    def lexicon(self) -> Lexicon:
        return build_lexicon(self.phrases)

    def lexicon_for(self, text: str, posted_at: datetime | None) -> Lexicon:
        """A phrase still counts in the posts from before its expiry, whenever they are judged."""
        if posted_at and self.expired:
            found = self._expired_matcher.match(text)
            if any(posted_at < self.expired[phrase] for phrase in found):
                return self._lexicon_with_expired
        return self.lexicon

    @cached_property
    def _expired_matcher(self) -> language.QueryMatcher[Listed]:
        return language.QueryMatcher(
            {phrase: language.term_for(phrase[1]) for phrase in self.expired}
        )

    @cached_property
    def _lexicon_with_expired(self) -> Lexicon:
        return build_lexicon([*self.phrases, *self.expired])


def load_rulebook() -> Rulebook:
    # Read first: an edit made meanwhile then leaves this rulebook out of date, never mislabelled.
    revision, now = current_revision(), timezone.now()
    phrases = Phrase.objects.exclude(expires_at__lte=now).order_by("id")
    listed = list(phrases.values_list("kind", "text", "always"))
    expired = {
        (phrase.kind, phrase.text, phrase.always): phrase.expires_at
        for phrase in _recently_expired(now)
        if phrase.expires_at
    }
    return Rulebook(revision, language.QueryMatcher(parsed_queries()), listed, expired)


def _recently_expired(now: datetime) -> Iterator[Phrase]:
    """From the history, and then those that have not been removed yet."""
    expiries = Change.objects.filter(
        subject=RuleKind.PHRASE,
        action=ChangeAction.EXPIRED,
        created_at__gte=now - EXPIRED_REMEMBERED_FOR,
        reverted_by=None,
    )
    for edits in expiries.order_by("id").values_list("edits", flat=True):
        yield from (rule_from(RuleKind.PHRASE, before) for before, _after in edits)
    yield from Phrase.objects.filter(expires_at__lte=now)


def build_lexicon(phrases: Iterable[Listed]) -> Lexicon:
    listed, always = defaultdict(list), []
    for kind, text, counts_always in phrases:
        listed[kind].append(text)
        if counts_always:
            always.append(text)
    by_kind = {kind: listed[kind] for kind in PhraseKind}
    return Lexicon(by_kind, listed[INCIDENT_WORD], always=always)


def parsed_queries() -> dict[int, language.Query]:
    """Those that are switched on, by id."""
    queries = {}
    for query in Query.objects.filter(enabled=True):
        try:
            queries[query.pk] = language.parse(query.source)
        except language.QuerySyntaxError as error:
            logger.error("The query %r is skipped: %s", query.name, error)
    return queries
