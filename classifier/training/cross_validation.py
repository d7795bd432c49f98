"""What cross-validation says: the weights, threshold and cutoffs of a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.labels import are_leads
from classifier.models.network import Network, lead_log_odds
from classifier.signals.lexicon import Lexicon
from classifier.training.calibration import (
    Array,
    Calibration,
    calibrate,
    choose_cutoff,
    choose_threshold,
)
from classifier.training.dataset import Pool
from classifier.training.metrics import measure


@dataclass(frozen=True)
class FoldScores:
    """Posts, with the log-odds of networks that were not trained on them. The gate is first."""

    pool: Pool
    log_odds: Array  # (networks, posts)

    @classmethod
    def by(cls, networks: Sequence[Network], pool: Pool) -> Self:
        rows = [
            lead_log_odds(n.judge(pool.posts).logits).tolist() if pool else [] for n in networks
        ]
        return cls(pool, np.array(rows))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        pool = sum((part.pool for part in parts), Pool([], []))
        return cls(pool, np.hstack([part.log_odds for part in parts]))

    @property
    def is_lead(self) -> NDArray[np.bool_]:
        return np.array(are_leads(self.pool.examples), bool)


@dataclass(frozen=True)
class Fold:
    labelled: FoldScores
    ordinary: FoldScores  # a sample of the background
    written: FoldScores


@dataclass(frozen=True)
class FittedSettings:
    calibration: Calibration
    threshold: float
    gate_cutoff: float | None
    word_cutoff: float | None
    lead_share: float
    figures: dict[str, float]


def fit_settings(trials: Sequence[Fold], lexicon: Lexicon, ordinary_count: float) -> FittedSettings:
    """Scores are made true for the labelled posts and the background together.

    Each ordinary post stands for `ordinary_count` posts of the background.
    """
    labelled = FoldScores.joined([trial.labelled for trial in trials])
    ordinary = FoldScores.joined([trial.ordinary for trial in trials])
    real = FoldScores.joined([labelled, ordinary])
    counts = np.repeat([1.0, ordinary_count], [len(labelled.pool), len(ordinary.pool)])
    calibration = calibrate(real.log_odds, real.is_lead, counts)

    scores = calibration.scores(labelled.log_odds)
    alarms = calibration.scores(ordinary.log_odds[:, ~ordinary.is_lead])
    threshold = choose_threshold(scores, labelled.is_lead, alarms)

    # A post with an incident word skips the cutoffs, so only the others can be lost there.
    everything = FoldScores.joined([real, *(trial.written for trial in trials)])
    gated = np.array([not lexicon.incident_spans(post.text) for post in everything.pool.posts])
    nearness = np.where(gated, calibration.scores(everything.log_odds) / threshold, 0)
    doubts = (nearness >= 1 / 4) & (np.arange(len(gated)) < len(real.pool))
    gate_cutoff, word_cutoff = (
        choose_cutoff(log_odds[nearness >= 1 / 2], log_odds[doubts])
        for log_odds in (everything.log_odds[0], everything.log_odds[:2].mean(0))
    )

    figures = asdict(measure(labelled.is_lead, scores, threshold))
    if len(alarms):
        figures["background_flagged"] = float((alarms >= threshold).mean())
    lead_share = float(counts @ real.is_lead / counts.sum())
    figures = {name: round(value, 5) for name, value in figures.items()}
    return FittedSettings(
        calibration, threshold, gate_cutoff, word_cutoff, round(lead_share, 5), figures
    )
