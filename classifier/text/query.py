"""Query filtering: the papers' baseline and the desk's everyday tool. See `docs/queries.md`."""

import tomllib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any, Generic, TypeVar

from ahocorasick_rs import AhoCorasick

from classifier.text.normalise import fold_kana, searchable
from classifier.text.query_syntax import MAX_DEPTH, MAX_LENGTH, QuerySyntaxError, parse
from classifier.text.query_tree import And, Not, Or, Query, Term, fold, holds, needs, terms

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
    "fire_query",
    "fold",
    "parse",
    "starter_queries",
]

Key = TypeVar("Key", bound=Hashable)
Span = tuple[int, int]
_NEEDS = 3  # how many of a query's needs are checked before it is evaluated


class QueryMatcher(Generic[Key]):
    """Many parsed queries, matched in one pass. Only those whose words occur are evaluated."""

    def __init__(self, queries: Mapping[Key, Query]) -> None:
        self._queries = list(queries.items())
        self._wanted_by: dict[str, set[int]] = {}
        # Bit `need * len(queries) + number` is set if a term meets that need of that query.
        self._meets: dict[str, int] = defaultdict(int)
        for number, query in enumerate(queries.values()):
            for term, wanted in terms(query):
                numbers = self._wanted_by.setdefault(term, set())
                if wanted:
                    numbers.add(number)
            sought = {term for term, wanted in terms(query) if wanted}
            for need, options in enumerate([*needs(query), *[sought] * _NEEDS][:_NEEDS]):
                for term in options:
                    self._meets[term] |= 1 << (need * len(queries) + number)
        self._terms = list(self._wanted_by)
        self._automaton = AhoCorasick(self._terms)

    def match(self, text: str) -> dict[Key, tuple[Span, ...]]:
        """The matching queries, in their order, each with the spans of its words in `text`."""
        post = searchable(text)
        hits = self._automaton.find_matches_as_indexes(fold_kana(post.text), overlapping=True)
        if not hits:
            return {}
        found: dict[str, list[Span]] = defaultdict(list)
        for index, start, end in hits:
            found[self._terms[index]].append((start, end))

        matches = {}
        for number in self._candidates(found):
            key, query = self._queries[number]
            if holds(query, found):
                spans = {
                    post.source_span(*span)
                    for term in found
                    if number in self._wanted_by[term]
                    for span in found[term]
                }
                matches[key] = tuple(sorted(spans))
        return matches

    def _candidates(self, found: Iterable[str]) -> Iterator[int]:
        met = 0
        for term in found:
            met |= self._meets[term]
        numbers = met
        for need in range(1, _NEEDS):
            numbers &= met >> need * len(self._queries)
        while numbers:
            yield (numbers & -numbers).bit_length() - 1  # the lowest bit
            numbers &= numbers - 1


def _starter() -> dict[str, Any]:
    return tomllib.loads((files("classifier.starter") / "queries.toml").read_text("utf-8"))


def starter_queries() -> Mapping[str, str]:
    """The queries that a new desk begins with: name to source, one for each category."""
    return _starter()["desk"]


def fire_query() -> str:
    """The source of a query like the 61 keywords that chose Takei et al.'s test posts."""
    return _starter()["paper"]["fire"]
