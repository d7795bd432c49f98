"""The door to the speaker marks."""

from classifier.signals.speaker import danger
from classifier.signals.speaker.denial import denies
from classifier.signals.speaker.marks import Belief, Speaker
from classifier.signals.speaker.stance import stance_in
from classifier.text.normalise import searchable


def who_is_speaking(text: str, belief: Belief = Belief.LEAD) -> Speaker:
    post = searchable(text).text
    if denies(post):
        return Speaker(stance_in(post), denies=True)
    return Speaker(stance_in(post), life_at_risk=_life_at_risk(post, belief))


def might_deny_or_plead(text: str) -> bool:
    """A quick look, without normalising. The gate may well take either for noise."""
    lowered = text.lower()
    return danger.may_call(lowered) or denies(lowered)


def _life_at_risk(post: str, belief: Belief) -> bool:
    """Peril is mostly a figure of speech, so the less the model believes, the more it takes."""
    heeded = belief is Belief.LEAD or (belief is Belief.DOUBTFUL and danger.is_in_earnest(post))
    return (heeded and danger.tells_of_peril(post)) or danger.calls_for_rescue(post)
