"""What a query means, whatever way it was typed."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from classifier.text.normalise import fold_kana, searchable
from classifier.text.spelling import respell, spellings


@dataclass(frozen=True, slots=True)
class Term:
    text: str  # folded, never empty; holds when it is a substring of the folded post
    typed: str = field(default="", compare=False, repr=False)  # for services that do not fold


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Query", ...]


Query = Term | Not | And | Or


@lru_cache(maxsize=2048)  # a batch is matched against the queries, and then indexed
def fold(text: str) -> str:
    """The form in which terms and posts are compared."""
    return fold_kana(respell(searchable(text).text))


def term_for(typed: str) -> Query:
    """A word in any of its spellings: 茅ヶ崎 also finds 茅が崎."""
    typed_as = {fold(typed): typed}
    for form in spellings(searchable(typed).text):
        typed_as.setdefault(fold_kana(form), form)
    first, *others = (Term(*pair) for pair in typed_as.items())
    return Or((first, *others)) if others else first


def evaluate(query: Query, present: Container[str]) -> bool:
    """Whether a post that contains exactly the terms in `present` matches."""
    match query:
        case Term(text):
            return text in present
        case Not(part):
            return not evaluate(part, present)
        case And(parts):
            return all(evaluate(part, present) for part in parts)
        case Or(parts):
            return any(evaluate(part, present) for part in parts)


def terms(query: Query, *, wanted: bool = True) -> Iterator[tuple[str, bool]]:
    """Each term, and whether the query looks for it (True) or excludes it (False)."""
    match query:
        case Term(text):
            yield text, wanted
        case Not(part):
            yield from terms(part, wanted=not wanted)
        case And(parts) | Or(parts):
            for part in parts:
                yield from terms(part, wanted=wanted)


def wanted_terms(query: Query) -> set[str]:
    """A matching post holds at least one of these."""
    return {text for text, wanted in terms(query) if wanted}


def required_terms(query: Query) -> list[set[str]]:
    """Sets of terms, from each of which a matching post holds at least one."""
    match query:
        case Term(text):
            return [{text}]
        case And(parts):
            return [group for part in parts for group in required_terms(part)]
        case Or(parts) if all(each := [required_terms(part) for part in parts]):
            return [set().union(*(first for first, *_ in each))]
    return []
