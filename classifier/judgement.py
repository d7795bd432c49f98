"""What the scorer says about one post. Offsets are code points of the text as written."""

from dataclasses import dataclass
from enum import StrEnum

from classifier.labels import Category, Verdict


class PhraseKind(StrEnum):
    TV = "tv"
    VIRTUAL = "virtual"
    IDIOM = "idiom"


@dataclass(frozen=True, slots=True)
class PhraseSpan:
    kind: PhraseKind
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Judgement:
    score: float
    lead: bool
    verdict: Verdict
    category: Category | None  # None if there is nothing to read, or the model has no such head
    # One weight per code point, summing to 1; None where the attention network did not read it.
    attention: tuple[float, ...] | None = None
    phrases: tuple[PhraseSpan, ...] = ()
    hypothesis: bool = False
    # How far apart the networks' own probabilities are, from 0 to 1.
    disagreement: float = 0.0
