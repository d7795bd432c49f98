"""Query filtering: the papers' baseline and the desk's everyday tool. See `docs/queries.md`."""

import tomllib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from importlib.resources import files
from itertools import islice
from typing import Any, Generic, TypeVar

from ahocorasick_rs import AhoCorasick

from classifier.text.normalise import searchable
from classifier.text.query_syntax import (
    MAX_DEPTH,
    MAX_LENGTH,
    QuerySyntaxError,
    check_operators,
    parse,
)
from classifier.text.query_tree import (
    And,
    Not,
    Or,
    Query,
    Term,
    evaluate,
    fold,
    required_terms,
    term_for,
    terms,
    wanted_terms,
)
from classifier.text.spans import Span, merge_spans

__all__ = [
    "MAX_DEPTH",
    "MAX_LENGTH",
    "And",
    "Not",
    "Or",
    "Query",
    "QueryMatcher",
    "QuerySyntaxError",
    "Term",
    "check_operators",
    "fire_query",
    "fold",
    "parse",
    "starter_queries",
    "term_for",
]

Key = TypeVar("Key", bound=Hashable)
MAX_SPANS = 200  # that are reported for one query in one post; it matches all the same
_REQUIREMENTS = 3  # how many of a query's `required_terms` are checked before it is evaluated


class QueryMatcher(Generic[Key]):
    """Many parsed queries, matched in one pass. Only those whose words occur are evaluated."""

    def __init__(self, queries: Mapping[Key, Query]) -> None:
        self._queries = list(queries.items())
        self._wanted_by: dict[str, set[int]] = {}
        # Bit `requirement * len(queries) + number` is set if the term meets it for that query.
        self._requirement_bits: dict[str, int] = defaultdict(int)
        for number, query in enumerate(queries.values()):
            for term, wanted in terms(query):
                numbers = self._wanted_by.setdefault(term, set())
                if wanted:
                    numbers.add(number)
            requirements = [*required_terms(query), *[wanted_terms(query)] * _REQUIREMENTS]
            for requirement, options in enumerate(requirements[:_REQUIREMENTS]):
                for term in options:
                    self._requirement_bits[term] |= 1 << (requirement * len(queries) + number)
        # The automaton holds only terms that begin with no other term, so it reports at most one
        # match for each position, however many terms contain one another.
        self._by_prefix: dict[str, list[str]] = {}
        prefix = None
        for term in sorted(self._wanted_by):
            if prefix is None or not term.startswith(prefix):
                prefix = term
            self._by_prefix.setdefault(prefix, []).append(term)
        self._prefixes = list(self._by_prefix)
        self._automaton = AhoCorasick(self._prefixes)

    def match(self, text: str) -> dict[Key, tuple[Span, ...]]:
        """The matching queries, in their order, each with the merged spans of its words."""
        found = self._terms_in(folded := fold(text))
        if not (numbers := found and list(self._matching(found))):
            return {}
        post = searchable(text)
        term_spans = {term: list(islice(_occurrences(term, folded), MAX_SPANS)) for term in found}
        matches = {}
        for number in numbers:
            spans = merge_spans(
                post.source_span(*span)
                for term in found
                if number in self._wanted_by[term]
                for span in term_spans[term]
            )
            matches[self._queries[number][0]] = tuple(spans[:MAX_SPANS])
        return matches

    def matches_any(self, text: str) -> bool:
        found = self._terms_in(fold(text))
        return bool(found) and next(self._matching(found), None) is not None

    def _terms_in(self, folded: str) -> set[str]:
        if not (hits := self._automaton.find_matches_as_indexes(folded, overlapping=True)):
            return set()
        return {
            term
            for index in {index for index, _, _ in hits}
            for term in self._by_prefix[self._prefixes[index]]
            if term in folded
        }

    def _matching(self, found: set[str]) -> Iterator[int]:
        return (n for n in self._candidates(found) if evaluate(self._queries[n][1], found))

    def _candidates(self, found: Iterable[str]) -> Iterator[int]:
        met = 0
        for term in found:
            met |= self._requirement_bits[term]
        numbers = met
        for requirement in range(1, _REQUIREMENTS):
            numbers &= met >> requirement * len(self._queries)
        while numbers:
            yield (numbers & -numbers).bit_length() - 1  # the lowest bit
            numbers &= numbers - 1


def _occurrences(term: str, text: str) -> Iterator[Span]:
    """Spans that cover every occurrence, without those that their neighbours cover."""
    start = text.find(term)
    while start >= 0:
        end = start + len(term)
        yield start, end
        last_overlapping = text.rfind(term, start + 1, end + len(term) - 1)
        start = last_overlapping if last_overlapping >= 0 else text.find(term, end)


def _starter() -> dict[str, Any]:
    return tomllib.loads((files("classifier.starter") / "queries.toml").read_text("utf-8"))


def starter_queries() -> Mapping[str, str]:
    """The queries that a new desk begins with: name to source, one for each category."""
    return _starter()["desk"]


def fire_query() -> str:
    """The source of a query like the 61 keywords that chose Takei et al.'s test posts."""
    return _starter()["paper"]["fire"]
