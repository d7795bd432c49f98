"""From the networks' log-odds on posts they never saw to one probability, and where to cut it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

Array = NDArray[np.float64]

# At eight million posts a day, each 0.1% is 8,000 false alarms.
MOST_FALSE_ALARMS = 0.0015
# The share of would-be leads that the gate may set aside.
GATE_LOSS = 0.005
# F1 is flat and noisy near its best, so it is averaged over thresholds this close, in log-odds.
_SMOOTHING = 0.3
# Less than the noise in F1, and given up for fewer false alarms in the stream.
_F1_TO_SPARE = 0.01


@dataclass(frozen=True)
class Calibration:
    weights: Array
    bias: float


def calibrate(log_odds: Array, is_lead: NDArray[np.bool_], counts: Array) -> Calibration:
    """Logistic regression on `log_odds` (networks, posts), each post standing for `counts` posts.

    No weight is negative, and all are drawn towards a plain average, which is the answer when
    there are few posts to go by.
    """
    networks = len(log_odds)
    inputs = np.vstack([log_odds, np.ones(len(is_lead))])
    average = np.array([1 / networks] * networks + [0.0])
    stiffness = np.array([30.0] * networks + [0.5])

    def loss(parameters: Array) -> tuple[float, Array]:
        z, shift = parameters @ inputs, parameters - average
        value = counts @ (np.logaddexp(0, z) - is_lead * z) + stiffness @ shift**2 / 2
        return value, inputs @ (counts * (expit(z) - is_lead)) + stiffness * shift

    bounds = [(0, None)] * networks + [(None, None)]
    best = minimize(loss, average, jac=True, bounds=bounds).x
    return Calibration(best[:-1], float(best[-1]))


def calibrate_head(logits: Array, targets: Array) -> tuple[Array, Array]:
    """A weight per network and a bias per answer, by multinomial logistic regression.

    `logits` are (networks, posts, answers) and `targets` (posts, answers). As in `calibrate`, few
    posts give a plain average.
    """
    networks, _, answers = logits.shape
    average = np.array([1 / networks] * networks + [0.0] * answers)
    stiffness = np.array([30.0] * networks + [5.0] * answers)

    def loss(parameters: Array) -> tuple[float, Array]:
        pooled = np.tensordot(parameters[:networks], logits, 1) + parameters[networks:]
        log_chances, shift = log_softmax(pooled, axis=1), parameters - average
        errors = np.exp(log_chances) - targets
        gradient = np.concatenate([np.tensordot(logits, errors, 2), errors.sum(0)])
        value = stiffness @ shift**2 / 2 - (targets * log_chances).sum()
        return value, gradient + stiffness * shift

    bounds = [(0, None)] * networks + [(None, None)] * answers
    best = minimize(loss, average, jac=True, bounds=bounds).x
    return best[:networks], best[networks:]


def choose_threshold(scores: Array, is_lead: NDArray[np.bool_], ordinary_scores: Array) -> float:
    """Near the best F1 on labelled posts, with as few false alarms on ordinary ones as may be."""
    cuts = np.arange(-4, 4.01, 0.05)
    flagged = scores >= expit(cuts)[:, None]
    f1 = 2 * (flagged & is_lead).sum(1) / (flagged.sum(1) + is_lead.sum())
    nearness = np.exp(-(((cuts - cuts[:, None]) / _SMOOTHING) ** 2) / 2)
    smoothed = nearness @ f1 / nearness.sum(1) - 1e-6 * abs(cuts)  # of equals, the nearest to 0.5
    best = float(expit(cuts[smoothed.argmax()]))
    if len(ordinary_scores) * MOST_FALSE_ALARMS >= 1:
        as_good = float(expit(cuts[smoothed >= smoothed.max() - _F1_TO_SPARE].max()))
        allowed = float(np.quantile(ordinary_scores, 1 - MOST_FALSE_ALARMS))
        best = max(best, min(as_good, 0.5), allowed)
    return round(best, 3)


def choose_cutoff(of_leads: Array, of_real_leads: Array, of_news: Array) -> float | None:
    """The log-odds that nearly all would-be leads reach, and nearly all the real ones among them.

    Every flagged lead that is news or urgent reaches it.
    None, which lets every post through, if there are too few leads to tell.
    """
    if len(of_leads) * GATE_LOSS < 1:
        return None
    groups = [group for group in (of_leads, of_real_leads) if len(group)]
    lowest = min(np.quantile(group, GATE_LOSS, method="lower") for group in groups)
    return math.floor(100 * of_news.min(initial=lowest)) / 100
