from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Stance(StrEnum):
    CAUGHT = "caught"  # it is happening to the writer
    SEES = "sees"  # the writer sees, hears or smells it
    SECOND_HAND = "second_hand"


class Belief(Enum):
    """What the model makes of a post."""

    LEAD = auto()
    DOUBTFUL = auto()
    NO_LEAD = auto()  # plain noise, or a relay


@dataclass(frozen=True, slots=True)
class Speaker:
    stance: Stance | None = None  # None where the wording does not tell
    life_at_risk: bool = False  # someone is trapped, injured or asking for rescue
    denies: bool = False  # it denies or doubts an incident
