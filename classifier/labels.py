"""What a post can be called. `docs/labels.md` defines each name."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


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


class Importance(StrEnum):
    """Lowest first. Compare by `grade`, since the values compare as strings."""

    ROUTINE = "routine"
    NOTABLE = "notable"
    NEWS = "news"
    URGENT = "urgent"

    @cached_property
    def grade(self) -> int:
        """From 0, routine, to 3, urgent."""
        return list(Importance).index(self)


class Harm(StrEnum):
    IN_DANGER = "in_danger"
    HURT = "hurt"


class Damage(StrEnum):
    BUILDING = "building"
    FIRE = "fire"
    FLOOD = "flood"
    GROUND = "ground"
    POWER = "power"
    WATER = "water"
    GAS = "gas"
    COMMS = "comms"
    TRANSPORT = "transport"
    SHORTAGE = "shortage"


class Stance(StrEnum):
    CAUGHT = "caught"
    SEES = "sees"
    SECOND_HAND = "second_hand"


class Subject(StrEnum):
    FIRE = "fire"
    CRASH = "crash"
    AIRCRAFT = "aircraft"
    SHIP = "ship"
    RAIL = "rail"
    CRIME = "crime"
    FLOOD = "flood"
    LANDSLIDE = "landslide"
    STORM = "storm"
    SNOW = "snow"
    QUAKE = "quake"
    TSUNAMI = "tsunami"
    ERUPTION = "eruption"
    BLACKOUT = "blackout"
    WATER = "water"
    GAS = "gas"
    NETWORK = "network"
    ANIMAL = "animal"
    COLLAPSE = "collapse"
    CROWD = "crowd"
    CHEMICAL = "chemical"
    RESCUE = "rescue"
    UNEXPLAINED = "unexplained"


class Absent(StrEnum):
    """The label of a post that is known to have no harm, or no stance."""

    NONE = "none"


@dataclass(frozen=True, slots=True)
class Example:
    """A post and its labels. None means not labelled, and nothing is learnt from it."""

    text: str
    verdict: Verdict
    category: Category | None = None
    reason: Reason | None = None
    importance: Importance | None = None
    harm: Harm | Absent | None = None
    damage: tuple[Damage, ...] | None = None
    stance: Stance | Absent | None = None
    subject: Subject | None = None
    denies: bool | None = None


def without_relays(examples: Iterable[Example]) -> list[Example]:
    """Desks differ on relays, so they count neither for nor against a lead score."""
    return [example for example in examples if example.verdict != Verdict.RELAY]


def are_leads(examples: Iterable[Example]) -> list[bool]:
    return [example.verdict == Verdict.LEAD for example in examples]


def is_news(example: Example) -> bool:
    return example.importance in (Importance.NEWS, Importance.URGENT)
