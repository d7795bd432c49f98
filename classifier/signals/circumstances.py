"""Where a judged post happened and who is speaking in it."""

from dataclasses import dataclass

from classifier.judgement import Judgement
from classifier.labels import Verdict
from classifier.signals.places.finding import find_places
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Place, Point
from classifier.signals.speaker.marks import Belief, Speaker
from classifier.signals.speaker.wording import might_deny_or_plead, who_is_speaking

LOWEST_DOUBTFUL_SCORE = 0.02


@dataclass(frozen=True, slots=True)
class Circumstances:
    places: tuple[Place, ...] = ()
    speaker: Speaker = Speaker()  # noqa: RUF009 - frozen


def circumstances_of(
    text: str,
    judgement: Judgement,
    gazetteer: Gazetteer,
    geotag: Point | None = None,
    *,
    explain: bool = False,
) -> Circumstances:
    """Empty for a post that the gate set aside, unless it may matter to an incident after all."""
    passed = judgement.attention is not None or judgement.lead or judgement.verdict != Verdict.NOISE
    if not (explain or passed or might_deny_or_plead(text)):
        return Circumstances()
    speaker = who_is_speaking(text, _belief(judgement))
    return Circumstances(find_places(text, gazetteer, geotag), speaker)


def _belief(judgement: Judgement) -> Belief:
    if judgement.verdict == Verdict.RELAY:
        return Belief.NO_LEAD
    if judgement.lead:
        return Belief.LEAD
    return Belief.DOUBTFUL if judgement.score >= LOWEST_DOUBTFUL_SCORE else Belief.NO_LEAD
