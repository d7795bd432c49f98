"""One pass of a model's networks over a batch, and how their outputs combine."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from classifier.card import ModelCard
from classifier.labels import Absent, Category, Damage, Harm, Importance, Stance, Subject, Verdict
from classifier.model import Model
from classifier.models import heads
from classifier.models.heads import Head
from classifier.models.inputs import NetworkInput
from classifier.models.logits import lead_log_odds, news_chance
from classifier.models.unreality import UnrealityNetwork
from classifier.priority import WORTH

# A relay or a denial is no lead, yet its incident needs it, and possible harm is worth a second
# look. With this chance of any of them, a post passes the cutoffs.
WORTH_READING = 0.15
_DAMAGE_TAGS = tuple(Damage)


class Prediction(NamedTuple):
    score: float = 0.0
    verdict: Verdict = Verdict.NOISE
    category: Category | None = None
    relay_chance: float = 0.0
    disagreement: float = 0.0


class Details(NamedTuple):
    """What the finer heads say, in the order of `Judgement`."""

    importance: Importance | None = None
    harm: Harm | None = None
    damage: tuple[Damage, ...] = ()
    subject: Subject | None = None
    stance: Stance | None = None
    denies: bool = False


def pooled_logits(card: ModelCard, logits: Tensor, head: Head) -> Tensor:
    """One head's logits (posts, answers), from each network's (networks, posts, outputs)."""
    own = card.heads.get(head.name) or {"weights": [m.weight for m in card.members], "biases": [0]}
    weights = torch.tensor(own["weights"], dtype=torch.float)
    return torch.tensordot(weights, logits[..., head.columns], 1) + torch.tensor(own["biases"])


def combined_scores(card: ModelCard, logits: Tensor, posts: Sequence[NetworkInput]) -> Tensor:
    """The model's scores (posts,) from each network's logits."""
    weights = torch.tensor([member.weight for member in card.members])
    log_odds = weights @ lead_log_odds(logits) + card.bias
    if card.news_bonus:
        # Half for a post with a listed title: what happens in a drama would nearly always be news.
        bonus = card.news_bonus * torch.tensor([0.5 if post.marked else 1 for post in posts])
        log_odds += bonus * news_chance(pooled_logits(card, logits, heads.IMPORTANCE))
    return log_odds.double().sigmoid()


def cutoff_log_odds(card: ModelCard, logits: Tensor) -> Tensor:
    """What a cutoff is compared with, given the logits of the networks that have read so far."""
    log_odds = lead_log_odds(logits).mean(0)
    return (
        log_odds + card.news_bonus * news_chance(logits[..., heads.IMPORTANCE.columns].mean(0))
        if card.news_bonus
        else log_odds
    )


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
        return combined_scores(self.card, self.logits, self.posts)

    def scores_without_and_with_hypothesis(self, indexes: list[int]) -> list[tuple[float, float]]:
        posts = [self.posts[index] for index in indexes]
        plain = combined_scores(self.card, self.logits[:, indexes], posts)
        flagged = combined_scores(self.card, self._logits_with_hypothesis(indexes), posts)
        return list(zip(plain.tolist(), flagged.tolist(), strict=True))

    def set_hypothesis(self, indexes: list[int]) -> None:
        self.logits[:, indexes] = self._logits_with_hypothesis(indexes)

    def predictions(self) -> list[Prediction]:
        scores = self.scores()
        others = pooled_logits(self.card, self.logits, heads.VERDICT)[:, 1:].softmax(1)
        verdicts = torch.cat([scores[:, None], others * (1 - scores[:, None])], 1)
        categories = [None] * len(scores)
        if self.logits.shape[2] > heads.CATEGORY.columns.start:
            categories = self._likeliest(heads.CATEGORY, self.logits)
        each = lead_log_odds(self.logits).sigmoid()
        return list(
            map(
                Prediction,
                scores.tolist(),
                [heads.VERDICT.answers[column] for column in verdicts.argmax(1).tolist()],
                categories,
                verdicts[:, 2:].sum(1).tolist(),
                (each.amax(0) - each.amin(0)).tolist(),
            )
        )

    def expected_worths(self) -> list[float]:
        """The `WORTH` of each post's importance, supposing that it is real."""
        chances = pooled_logits(self.card, self.logits, heads.IMPORTANCE).softmax(1)
        # A doubt about urgency counts as news, or it would put the post above all sure news.
        doubt = chances[:, -1] * (1 - chances[:, -1])
        worths = torch.tensor(list(WORTH.values()))
        return (chances @ worths - doubt * (worths[-1] - worths[-2])).tolist()

    def details(self) -> dict[int, Details]:
        """By index, for the posts that every network read."""
        logits = self.logits[:, self.in_full]
        # The median grade: a post that is likelier than not to be news or above is graded so.
        chances = pooled_logits(self.card, logits, heads.IMPORTANCE).softmax(1)
        grades = (chances.cumsum(1) < 0.5).sum(1).tolist()
        # Likewise, the two kinds of harm count together against none.
        chances = pooled_logits(self.card, logits, heads.HARM).softmax(1)
        harms = [
            None if none >= 0.5 else Harm.IN_DANGER if in_danger >= hurt else Harm.HURT
            for none, in_danger, hurt in chances.tolist()
        ]
        tags = zip(*(self._likeliest(head, logits) for head in heads.DAMAGE), strict=True)
        found = map(
            Details,
            [heads.IMPORTANCE.answers[grade] for grade in grades],
            harms,
            [tuple(compress(_DAMAGE_TAGS, row)) for row in tags],
            self._likeliest(heads.SUBJECT, logits),
            [None if s is Absent.NONE else s for s in self._likeliest(heads.STANCE, logits)],
            self._likeliest(heads.DENIAL, logits),
        )
        return dict(zip(self.in_full, found, strict=True))

    def _likeliest(self, head: Head, logits: Tensor) -> list[Any]:
        columns = pooled_logits(self.card, logits, head).argmax(1)
        return [head.answers[column] for column in columns.tolist()]

    def _passes(self, logits: Tensor, cutoff: float) -> list[bool]:
        passes = cutoff_log_odds(self.card, logits) >= cutoff
        if self.card.heads:
            for head, first in ((heads.VERDICT, 2), (heads.DENIAL, 1), (heads.HARM, 1)):
                chances = logits[..., head.columns].mean(0).softmax(1)
                passes |= chances[:, first:].sum(1) >= WORTH_READING
        return passes.tolist()

    def _logits_with_hypothesis(self, indexes: list[int]) -> Tensor:
        logits = self.logits[:, indexes]  # a copy
        posts = [self.posts[index].as_hypothesis() for index in indexes]
        for row, network in zip(logits, self.model.networks, strict=True):
            if posts and isinstance(network, UnrealityNetwork) and network.reads_hypothesis:
                row[:] = network.judge(posts).logits
        return logits
