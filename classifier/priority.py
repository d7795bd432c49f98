"""The order of posts for a desk: importance, weighed by how sure the model is."""

from classifier.labels import Importance

# The priority of a sure lead. The step to news is the largest, as that is where a desk acts.
WORTH = {Importance.ROUTINE: 1, Importance.NOTABLE: 1.4, Importance.NEWS: 3.2, Importance.URGENT: 4}
# A post whose chance of being a lead or a relay is under this share of the threshold gets no grade.
PLAIN_NOISE = 0.2
# The odds of sureness at the threshold. A score is calibrated for a stream that is nearly all
# noise, so taken as it is it would put a doubtful plea below a certain delay.
SURENESS_AT_THRESHOLD = 4.0
RELAY_SURENESS = 0.6  # a relay is true, but already public


def is_plain_noise(score: float, relay_chance: float, threshold: float) -> bool:
    return score + relay_chance < PLAIN_NOISE * threshold


def priority(score: float, relay_chance: float, expected_worth: float, threshold: float) -> float:
    """Near 0 for noise. For a sure lead, from 1 (routine) to 4 (urgent)."""
    in_favour, against = SURENESS_AT_THRESHOLD * score * (1 - threshold), (1 - score) * threshold
    sureness = in_favour / (in_favour + against) if against else 1.0
    return (sureness + (1 - sureness) * RELAY_SURENESS * relay_chance) * expected_worth
