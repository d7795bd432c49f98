"""Taking back the shift that fine-tuning gives to every score, whatever the post."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from classifier.inference import Inference
from classifier.model import Model
from classifier.models.inputs import NetworkInput

BORDERLINE = 0.2  # the share of the posts, nearest to the threshold, that the shift is measured on


def correct_bias(candidate: Model, active: Model, posts: Sequence[NetworkInput]) -> Model:
    """Verdicts that are mostly noise pull all scores down a little, and leads push them up.

    `posts` were not trained on, and should score as they did.
    """
    if not (count := int(BORDERLINE * len(posts))):
        return candidate
    before = _log_odds(active, posts)
    threshold = before.new_tensor(active.card.threshold).logit(eps=1e-6)
    nearest = (before - threshold).abs().argsort()[:count]
    drift = _log_odds(candidate, [posts[index] for index in nearest.tolist()]) - before[nearest]
    bias = candidate.card.bias - float(drift.median())
    return replace(candidate, card=replace(candidate.card, bias=bias))


def _log_odds(model: Model, posts: Sequence[NetworkInput]) -> Tensor:
    return Inference(model, posts, [True] * len(posts)).scores().logit(eps=1e-6)
