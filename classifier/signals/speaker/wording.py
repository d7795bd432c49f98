"""The door to the speaker marks."""

from classifier.signals.speaker.danger import calls_for_rescue, may_call, tells_of_peril
from classifier.signals.speaker.denial import denies
from classifier.signals.speaker.marks import Speaker
from classifier.signals.speaker.stance import stance_in
from classifier.text.normalise import searchable


def who_is_speaking(text: str, *, first_hand: bool = True) -> Speaker:
    """`first_hand` is whether the model takes the post for a lead, and not a relay.

    Words of peril are mostly figures of speech, so they count only then. An outright call for
    rescue counts whatever the model thinks.
    """
    post = searchable(text).text
    if denies(post):
        return Speaker(stance_in(post), denies=True)
    at_risk = (first_hand and tells_of_peril(post)) or calls_for_rescue(post)
    return Speaker(stance_in(post), life_at_risk=at_risk)


def might_deny_or_plead(text: str) -> bool:
    """A quick look, without normalising. The gate may well take either for noise."""
    lowered = text.lower()
    return may_call(lowered) or denies(lowered)
