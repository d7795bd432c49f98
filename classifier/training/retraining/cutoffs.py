"""Lowering a tuned model's cutoffs, so that what it has learnt to flag is read in full."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from classifier.inference import cutoff_log_odds
from classifier.model import Model
from classifier.models.inputs import NetworkInput
from classifier.training.calibration import Array

# The cheap networks learn a verdict by heart. An unseen post of its kind shares only some of its
# words, and is taken to gain this share of what the taught one gained.
CARRIED_OVER = 0.5
# Ignore up to three outliers, so that a mislabelled post cannot lower the cutoff.
OUTLIER_SHARE, MOST_OUTLIERS = 0.05, 3


def lower_cutoffs(candidate: Model, active: Model, leads: Sequence[NetworkInput]) -> Model:
    """`leads` were taught, and have no incident word to take them past the cutoffs.

    A cutoff is never raised, since it may be what lets in a kind that an ancestor was taught.
    """
    card = candidate.card
    # Where bias correction raised the score, the networks' own log-odds have sunk by as much.
    sunk = max(card.bias - active.card.bias, 0) / sum(member.weight for member in card.members)

    def lowered(cutoff: float | None, read: int) -> float | None:
        if cutoff is None:
            return None
        lowest = cutoff - sunk
        if leads:
            before, after = (_log_odds(model, read, leads) for model in (active, candidate))
            unseen = np.minimum(before + CARRIED_OVER * (after - before), after)
            outliers = min(int(OUTLIER_SHARE * len(leads)), MOST_OUTLIERS)
            lowest = min(lowest, float(np.sort(unseen)[outliers]))
        return cutoff if lowest == cutoff else math.floor(100 * lowest) / 100

    gate_cutoff, word_cutoff = lowered(card.gate_cutoff, 1), lowered(card.word_cutoff, 2)
    return replace(candidate, card=replace(card, gate_cutoff=gate_cutoff, word_cutoff=word_cutoff))


def _log_odds(model: Model, read: int, posts: Sequence[NetworkInput]) -> Array:
    """What a cutoff is compared with once so many networks have read."""
    logits = torch.stack([network.judge(posts).logits for network in model.networks[:read]])
    return cutoff_log_odds(model.card, logits).double().numpy()
