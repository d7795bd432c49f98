"""Setting a model's weights, threshold and cutoffs from posts that its networks never saw."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifier.card import ModelCard
from classifier.inference import combined_scores, cutoff_log_odds
from classifier.labels import Verdict, are_leads, is_news
from classifier.models import heads
from classifier.models.logits import lead_log_odds, targets_for
from classifier.models.network import Network
from classifier.priority import PLAIN_NOISE
from classifier.signals.lexicon import Lexicon
from classifier.training.calibration import (
    Array,
    calibrate,
    calibrate_head,
    choose_cutoff,
    choose_threshold,
)
from classifier.training.dataset import Pool
from classifier.training.metrics import measure

# In log-odds. A missed tremor is cheap and a missed plea is not, so news needs less evidence.
NEWS_BONUS = 2.5


@dataclass(frozen=True)
class FoldOutputs:
    """Posts, with the logits of networks that were not trained on them. The gate is first."""

    pool: Pool
    logits: Tensor  # (networks, posts, outputs)

    @classmethod
    def of(cls, networks: Sequence[Network], pool: Pool) -> Self:
        if not pool:
            return cls(pool, torch.zeros(len(networks), 0, heads.ALL_OUTPUTS))
        return cls(pool, torch.stack([network.judge(pool.posts).logits for network in networks]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        pool = sum((part.pool for part in parts), Pool([], []))
        return cls(pool, torch.cat([part.logits for part in parts], 1))

    @property
    def is_lead(self) -> NDArray[np.bool_]:
        return np.array(are_leads(self.pool.examples), bool)

    def without_relays(self) -> Self:
        kept = [i for i, e in enumerate(self.pool.examples) if e.verdict != Verdict.RELAY]
        return type(self)(self.pool.pick(kept), self.logits[:, kept])

    def scores(self, card: ModelCard) -> Array:
        return combined_scores(card, self.logits, self.pool.posts).numpy()


@dataclass(frozen=True)
class Fold:
    labelled: FoldOutputs
    ordinary: FoldOutputs  # a sample of the background
    written: FoldOutputs


def calibrated_card(
    card: ModelCard, folds: Sequence[Fold], lexicon: Lexicon, ordinary_count: float
) -> ModelCard:
    """Scores are made true for the labelled posts and the background together.

    Each ordinary post stands for `ordinary_count` posts of the background.
    """
    labelled = FoldOutputs.joined([fold.labelled for fold in folds]).without_relays()
    ordinary = FoldOutputs.joined([fold.ordinary for fold in folds]).without_relays()
    real = FoldOutputs.joined([labelled, ordinary])
    everything = FoldOutputs.joined([part for fold in folds for part in vars(fold).values()])

    counts = np.repeat([1.0, ordinary_count], [len(labelled.pool), len(ordinary.pool)])
    fitted = calibrate(lead_log_odds(real.logits).double().numpy(), real.is_lead, counts)
    members = zip(card.members, fitted.weights.tolist(), strict=True)
    card = replace(
        card,
        members=tuple(replace(member, weight=weight) for member, weight in members),
        bias=fitted.bias,
        lead_share=round(float(counts @ real.is_lead / counts.sum()), 5),
    )
    if any(example.importance for example in everything.pool.examples):
        card = replace(card, heads=_head_weights(card, everything), news_bonus=NEWS_BONUS)

    scores, alarms = labelled.scores(card), ordinary.scores(card)[~ordinary.is_lead]
    card = replace(card, threshold=choose_threshold(scores, labelled.is_lead, alarms))
    figures = asdict(measure(labelled.is_lead, scores, card.threshold))
    if len(alarms):
        figures["background_flagged"] = float((alarms >= card.threshold).mean())
    figures = {name: round(value, 5) for name, value in figures.items()}
    card = replace(card, provenance=card.provenance | {"cross_validation": figures})
    written = FoldOutputs.joined([fold.written for fold in folds])
    return _with_cutoffs(card, real, written, lexicon)


def _head_weights(card: ModelCard, posts: FoldOutputs) -> dict[str, dict[str, list[float]]]:
    """A head is fitted on the posts for which it will be shown: denial on all, the rest on few."""
    targets = targets_for(posts.pool.examples).numpy()
    is_real = np.array([example.verdict != Verdict.NOISE for example in posts.pool.examples])
    shown = is_real | (posts.scores(card) >= PLAIN_NOISE * card.threshold)
    fitted = {}
    for head in heads.FINER_HEADS:
        rows = targets[:, head.columns].any(1) & (shown | (head is heads.DENIAL))
        logits = posts.logits[..., head.columns].double().numpy()[:, rows]
        weights, biases = calibrate_head(logits, targets[rows, head.columns])
        fitted[head.name] = {
            "weights": weights.round(4).tolist(),
            "biases": biases.round(4).tolist(),
        }
    return fitted


def _with_cutoffs(
    card: ModelCard, real: FoldOutputs, written: FoldOutputs, lexicon: Lexicon
) -> ModelCard:
    posts = FoldOutputs.joined([real, written])
    # A post with an incident word skips the cutoffs, so only the others can be lost there.
    gated = np.array([not lexicon.incident_spans(post.text) for post in posts.pool.posts])
    nearness = np.where(gated, posts.scores(card) / card.threshold, 0)
    close = nearness >= 1 / 2
    is_real = np.arange(len(gated)) < len(real.pool)
    news = (nearness >= 1) & posts.is_lead & np.array(list(map(is_news, posts.pool.examples)))
    gate_cutoff, word_cutoff = (
        choose_cutoff(log_odds[close], log_odds[close & is_real], log_odds[news])
        for log_odds in (cutoff_log_odds(card, posts.logits[:n]).double().numpy() for n in (1, 2))
    )
    return replace(card, gate_cutoff=gate_cutoff, word_cutoff=word_cutoff)
