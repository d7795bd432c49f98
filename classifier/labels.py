"""What a post can be called. `docs/labels.md` defines each name."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    LEAD = "lead"
    RELAY = "relay"
    NOISE = "noise"


class Category(StrEnum):
    FIRE = "fire"
    TRAFFIC = "traffic"
    RAIL = "rail"
    CRIME = "crime"
    WEATHER = "weather"
    QUAKE = "quake"
    OUTAGE = "outage"
    OTHER = "other"


class Reason(StrEnum):
    FICTION = "fiction"
    FIGURATIVE = "figurative"
    HYPOTHETICAL = "hypothetical"
    PAST = "past"
    COMMENT = "comment"
    UNRELATED = "unrelated"


@dataclass(frozen=True, slots=True)
class Example:
    """A post and the answer to learn. Leads and relays may have a category, noise a reason."""

    text: str
    verdict: Verdict
    category: Category | None = None
    reason: Reason | None = None


def without_relays(examples: Iterable[Example]) -> list[Example]:
    """Desks differ on relays, so they count neither for nor against a lead score."""
    return [example for example in examples if example.verdict != Verdict.RELAY]


def are_leads(examples: Iterable[Example]) -> list[bool]:
    return [example.verdict == Verdict.LEAD for example in examples]
