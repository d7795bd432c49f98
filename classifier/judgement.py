"""What the scorer says about one post. Offsets are code points of the text as written."""

from dataclasses import dataclass
from enum import StrEnum

from classifier.labels import Category, Damage, Harm, Importance, Stance, Subject, Verdict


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
    # The next five are empty for a post that was set aside or is plain noise.
    importance: Importance | None = None
    harm: Harm | None = None
    damage: tuple[Damage, ...] = ()
    subject: Subject | None = None
    stance: Stance | None = None
    denies: bool = False  # it disputes that a reported incident happened
    # Near 0 for noise. For a sure lead, from 1 (routine) to 4 (urgent).
    priority: float = 0.0

    @property
    def life_at_risk(self) -> bool:
        """A first-hand report of someone in danger or gravely hurt."""
        gravely_hurt = self.harm == Harm.HURT and self.importance == Importance.URGENT
        first_hand = self.lead and self.verdict != Verdict.RELAY
        return first_hand and (self.harm == Harm.IN_DANGER or gravely_hurt)
