from dataclasses import dataclass
from enum import Enum, auto

from classifier.labels import Stance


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
