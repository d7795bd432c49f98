"""A source's X rules: drafting them from desk queries and place names, and saving them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from django.db import transaction

from classifier.signals.places.packaged import addresses
from classifier.signals.places.prefectures import short_name
from classifier.text.query_tree import And, Not, Or, Query, Term
from newsroom.sources.live.control import restart
from newsroom.sources.models import Source, SourceKind, XRule

MAX_SEARCH_LENGTH = 512
MAX_LENGTH = {SourceKind.X_STREAM.value: 1_024, SourceKind.X_SEARCH.value: MAX_SEARCH_LENGTH}
# A search source has fewer, since its rules are polled one after another.
MAX_RULES = {SourceKind.X_STREAM.value: 1_000, SourceKind.X_SEARCH.value: 100}

_SUFFIX = " lang:ja -is:retweet"  # a repost would be paid for like a post
_COUNTY = re.compile(r"^.+?郡(?=.+[町村]$)")
_WARD = re.compile(r"(?<=.市).+区$")


@transaction.atomic
def save_rules(source: Source, values: Sequence[str]) -> None:
    """A rule that stays keeps its row, and with it its search cursor."""
    kept = set(source.rules.values_list("value", flat=True))
    if kept != set(values):
        source.rules.exclude(value__in=values).delete()
        XRule.objects.bulk_create(XRule(source=source, value=v) for v in values if v not in kept)
        restart(source)


def places_in(prefecture: str) -> list[str]:
    """The prefecture and its municipalities, as people write them."""
    towns = (name for within, name, _ in addresses() if within == prefecture)
    names = (_WARD.sub("", _COUNTY.sub("", town)) for town in towns)
    return list(dict.fromkeys([short_name(prefecture), *names]))


def draft_rules(queries: Sequence[Query], places: Sequence[str]) -> Iterator[str]:
    """Given both, a post must match a query and name a place. Each rule fits a search."""
    any_place = [Or(tuple(Term(place, place) for place in places))] if places else []
    for parts in [(query, *any_place) for query in queries] or [tuple(any_place)]:
        if parts:
            yield from _split_to_fit(_push_negations_down(And(parts)))


def _push_negations_down(query: Query, negated: bool = False) -> Query:
    """X cannot negate a bracket."""
    match query:
        case Term():
            return Not(query) if negated else query
        case Not(part):
            return _push_negations_down(part, not negated)
        case And(parts) | Or(parts):
            kind = And if isinstance(query, And) != negated else Or
            return kind(tuple(_push_negations_down(part, negated) for part in parts))


def _split_to_fit(query: Query) -> Iterator[str]:
    rule = _x_syntax(query) + _SUFFIX
    longest = max(_or_nodes(query), key=lambda node: len(_x_syntax(node)), default=None)
    if len(rule) <= MAX_SEARCH_LENGTH or not longest:
        yield rule
        return
    middle = len(longest.parts) // 2
    for half in (longest.parts[:middle], longest.parts[middle:]):
        yield from _split_to_fit(_replaced(query, longest, Or(half)))


def _or_nodes(query: Query) -> Iterator[Or]:
    if isinstance(query, And | Or):
        if isinstance(query, Or) and len(query.parts) > 1:
            yield query
        for part in query.parts:
            yield from _or_nodes(part)


def _replaced(query: Query, old: Query, new: Query) -> Query:
    if query is old:
        return new
    if isinstance(query, And | Or):
        return type(query)(tuple(_replaced(part, old, new) for part in query.parts))
    return query


def _x_syntax(query: Query) -> str:
    match query:
        case Term():
            word = " ".join(unicodedata.normalize("NFKC", query.typed).replace('"', " ").split())
            return word if re.fullmatch(r"#?\w+", word) and word != "OR" else f'"{word}"'
        case Not(part):
            return f"-{_x_syntax(part)}"
        case And(parts):
            return " ".join(map(_x_syntax, parts))
        case Or((only,)):
            return _x_syntax(only)
        case Or(parts):
            each = (f"({_x_syntax(p)})" if isinstance(p, And) else _x_syntax(p) for p in parts)
            return f"({' OR '.join(each)})"
