"""How well scores separate leads from noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score


@dataclass(frozen=True, slots=True)
class Metrics:
    precision: float
    recall: float
    f1: float
    average_precision: float
    balanced_accuracy: float


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def measure(is_lead: ArrayLike, scores: ArrayLike, threshold: float) -> Metrics:
    truth, flagged = np.asarray(is_lead, bool), np.asarray(scores) >= threshold
    found = (truth & flagged).sum()
    recall = _share(found, truth.sum())
    return Metrics(
        precision=_share(found, flagged.sum()),
        recall=recall,
        f1=_share(2 * found, truth.sum() + flagged.sum()),
        average_precision=float(average_precision_score(truth, scores)) if truth.any() else 0.0,
        balanced_accuracy=(recall + _share((~truth & ~flagged).sum(), (~truth).sum())) / 2,
    )
