"""One pass of a model's networks over a batch, and how their outputs combine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from classifier.card import ModelCard
from classifier.labels import Absent, Category, Damage, Harm, Importance, Stance, Subject, Verdict
from classifier.model import Model
from classifier.models import heads
from classifier.models.heads import Head
from classifier.models.inputs import NetworkInput
from classifier.models.logits import lead_log_odds, log_probabilities, news_chance
from classifier.models.unreality import UnrealityNetwork

# A relay or a denial is no lead, yet its incident needs it, and possible harm is worth a second
# look. With this chance of any of them, a post passes the cutoffs.
WORTH_READING = 0.15


class Prediction(NamedTuple):
    score: float = 0.0
    verdict: Verdict = Verdict.NOISE
    category: Category | None = None
    relay_chance: float = 0.0
    disagreement: float = 0.0


class Details(NamedTuple):
    """What the finer heads say, named as in `Judgement`."""

    importance: Importance | None = None
    harm: Harm | None = None
    damage: tuple[Damage, ...] = ()
    subject: Subject | None = None
    stance: Stance | None = None
    denies: bool = False


def pooled_logits(card: ModelCard, logits: Tensor) -> Tensor:
    """The model's logits (posts, outputs) from each network's (networks, posts, outputs)."""
    weights = torch.tensor([[member.weight] * logits.shape[2] for member in card.members])
    biases = torch.zeros(logits.shape[2])
    for head in heads.FINER_HEADS if card.heads else ():
        weights[:, head.columns] = torch.tensor(card.heads[head.name]["weights"])[:, None]
        biases[head.columns] = torch.tensor(card.heads[head.name]["biases"])
    return (weights[:, None] * logits).sum(0) + biases


def combined_scores(card: ModelCard, logits: Tensor) -> Tensor:
    """The model's scores (posts,) from each network's logits."""
    weights = torch.tensor([member.weight for member in card.members])
    log_odds = weights @ lead_log_odds(logits) + card.bias
    if card.news_bonus:
        log_odds += card.news_bonus * news_chance(pooled_logits(card, logits))
    return log_odds.double().sigmoid()


def cutoff_log_odds(card: ModelCard, logits: Tensor) -> Tensor:
    """What a cutoff is compared with, given the logits of the networks that have read so far."""
    log_odds = lead_log_odds(logits).mean(0)
    return log_odds + card.news_bonus * news_chance(logits.mean(0)) if card.news_bonus else log_odds


class Inference:
    """The networks read in turn, cheapest first. Posts that are `forced` pass every cutoff."""

    def __init__(self, model: Model, posts: Sequence[NetworkInput], forced: Sequence[bool]) -> None:
        self.model, self.card, self.posts = model, model.card, posts
        networks = model.networks
        # (networks, posts, outputs)
        self.logits = torch.zeros(len(networks), len(posts), networks[0].config.outputs)
        self.in_full = list(range(len(posts)))
        attention = []
        for read, (network, cutoff) in enumerate(zip(networks, self.card.cutoffs, strict=True), 1):
            if not self.in_full:
                break
            rows = torch.tensor(self.in_full)
            output = network.judge([posts[index] for index in self.in_full])
            self.logits[read - 1, rows] = output.logits
            if output.attention is not None:
                attention.append(output.attention)
            if cutoff is not None:
                so_far = self.logits[:read, rows]
                self.logits[read:, rows] = so_far.mean(0)  # stands in for the later networks
                pairs = zip(self.in_full, self._passes(so_far, cutoff), strict=True)
                self.in_full = [index for index, passed in pairs if passed or forced[index]]
        self._attention: dict[int, Tensor] = {}
        if attention:
            self._attention = dict(zip(self.in_full, torch.stack(attention).mean(0), strict=True))

    def attention(self, index: int) -> list[float] | None:
        weights = self._attention.get(index)
        return None if weights is None else weights[: len(self.posts[index].text)].tolist()

    def scores(self) -> Tensor:
        return combined_scores(self.card, self.logits)

    def scores_without_and_with_hypothesis(self, indexes: list[int]) -> list[tuple[float, float]]:
        plain = combined_scores(self.card, self.logits[:, indexes])
        flagged = combined_scores(self.card, self._logits_with_hypothesis(indexes))
        return list(zip(plain.tolist(), flagged.tolist(), strict=True))

    def set_hypothesis(self, indexes: list[int]) -> None:
        self.logits[:, indexes] = self._logits_with_hypothesis(indexes)

    def probabilities(self) -> Tensor:
        """(posts, outputs), each head summing to 1. The first column is the score."""
        logits, scores = pooled_logits(self.card, self.logits), self.scores().float()[:, None]
        others = slice(1, heads.VERDICT.columns.stop)
        probabilities = log_probabilities(logits).exp()
        probabilities[:, :1] = scores
        probabilities[:, others] = logits[:, others].softmax(1) * (1 - scores)
        return probabilities

    def predictions(self) -> list[Prediction]:
        chances = self.probabilities()
        has_category = chances.shape[1] > heads.CATEGORY.columns.start
        each = lead_log_odds(self.logits).sigmoid()
        return list(
            map(
                Prediction,
                self.scores().tolist(),
                _likeliest(heads.VERDICT, chances),
                _likeliest(heads.CATEGORY, chances) if has_category else [None] * len(chances),
                chances[:, heads.VERDICT.columns][:, 2:].sum(1).tolist(),
                (each.amax(0) - each.amin(0)).tolist(),
            )
        )

    def expected_grades(self) -> list[float]:
        """Each post's importance, from 0 to 3, supposing that it is real."""
        chances = pooled_logits(self.card, self.logits)[:, heads.IMPORTANCE.columns].softmax(1)
        return (chances @ torch.arange(len(Importance), dtype=torch.float)).tolist()

    def details(self) -> dict[int, Details]:
        """By index, for the posts that every network read."""
        chances = log_probabilities(pooled_logits(self.card, self.logits[:, self.in_full])).exp()
        # The median grade: a post that is likelier than not to be news or above is graded so.
        grades = (chances[:, heads.IMPORTANCE.columns].cumsum(1) < 0.5).sum(1).tolist()
        # Likewise, the two kinds of harm count together against none.
        none, in_danger, hurt = chances[:, heads.HARM.columns].T.tolist()
        harms = [
            None if no >= 0.5 else Harm.IN_DANGER if danger >= injury else Harm.HURT
            for no, danger, injury in zip(none, in_danger, hurt, strict=True)
        ]
        tags = zip(*(_likeliest(head, chances) for head in heads.DAMAGE), strict=True)
        found = map(
            Details,
            [heads.IMPORTANCE.answers[grade] for grade in grades],
            harms,
            [tuple(tag for tag, has in zip(Damage, row, strict=True) if has) for row in tags],
            _likeliest(heads.SUBJECT, chances),
            [None if s is Absent.NONE else s for s in _likeliest(heads.STANCE, chances)],
            _likeliest(heads.DENIAL, chances),
        )
        return dict(zip(self.in_full, found, strict=True))

    def _passes(self, logits: Tensor, cutoff: float) -> list[bool]:
        passes = cutoff_log_odds(self.card, logits) >= cutoff
        if self.card.heads:
            chances = log_probabilities(logits.mean(0)).exp()
            others = [
                chances[:, heads.VERDICT.columns][:, -1],
                chances[:, heads.DENIAL.columns][:, -1],
                chances[:, heads.HARM.columns][:, 1:].sum(1),
            ]
            passes |= torch.stack(others).amax(0) >= WORTH_READING
        return passes.tolist()

    def _logits_with_hypothesis(self, indexes: list[int]) -> Tensor:
        logits = self.logits[:, indexes]  # a copy
        posts = [self.posts[index] for index in indexes]
        posts = [replace(post, flags=post.flags._replace(hypothesis=True)) for post in posts]
        for row, network in zip(logits, self.model.networks, strict=True):
            if posts and isinstance(network, UnrealityNetwork) and network.reads_hypothesis:
                row[:] = network.judge(posts).logits
        return logits


def _likeliest(head: Head, chances: Tensor) -> list[Any]:
    return [head.answers[column] for column in chances[:, head.columns].argmax(1).tolist()]
