"""Where a judged post happened and who is speaking in it."""

from dataclasses import dataclass

from classifier.judgement import Judgement
from classifier.labels import Stance, Verdict
from classifier.signals.places.finding import find_places
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Place, Point


@dataclass(frozen=True, slots=True)
class Speaker:
    stance: Stance | None = None  # None where the post does not show how its writer knows
    life_at_risk: bool = False  # a first-hand report of someone in danger or gravely hurt
    denies: bool = False  # it disputes that a reported incident happened


@dataclass(frozen=True, slots=True)
class Circumstances:
    places: tuple[Place, ...] = ()
    speaker: Speaker = Speaker()


def circumstances_of(
    text: str,
    judgement: Judgement,
    gazetteer: Gazetteer,
    geotag: Point | None = None,
    *,
    explain: bool = False,
) -> Circumstances:
    """Empty for a post that the gate set aside, unless it denies an incident."""
    passed = judgement.attention is not None or judgement.lead or judgement.verdict != Verdict.NOISE
    if not (explain or passed or judgement.denies):
        return Circumstances()
    speaker = Speaker(judgement.stance, judgement.life_at_risk, judgement.denies)
    return Circumstances(find_places(text, gazetteer, geotag), speaker)
