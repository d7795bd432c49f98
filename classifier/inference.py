"""One pass of a model's networks over a batch, and the opinion that they come to together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from classifier.labels import Category, Verdict
from classifier.model import Model
from classifier.models.inputs import NetworkInput
from classifier.models.network import (
    CATEGORIES,
    CATEGORY_COLUMNS,
    REASON_COLUMNS,
    VERDICT_COLUMNS,
    VERDICTS,
    lead_log_odds,
)
from classifier.models.unreality import UnrealityNetwork


class Prediction(NamedTuple):
    score: float
    verdict: Verdict
    category: Category | None
    disagreement: float


class Inference:
    """The networks read in turn, cheapest first. Those that are `forced` pass every cutoff."""

    def __init__(self, model: Model, posts: Sequence[NetworkInput], forced: Sequence[bool]) -> None:
        self.model, self.posts = model, posts
        networks = model.networks
        # (networks, posts, outputs)
        self.logits = torch.zeros(len(networks), len(posts), networks[0].config.outputs)
        self.in_full = list(range(len(posts)))
        attention = []
        for read, (network, cutoff) in enumerate(zip(networks, model.card.cutoffs, strict=True), 1):
            if not self.in_full:
                break
            output = network.judge([posts[index] for index in self.in_full])
            self.logits[read - 1, self.in_full] = output.logits
            if output.attention is not None:
                attention.append(output.attention)
            if cutoff is not None:
                so_far = self.logits[:read, self.in_full]
                self.logits[read:, self.in_full] = so_far.mean(0)  # they speak for the rest
                passes = (lead_log_odds(so_far).mean(0) >= cutoff).tolist()
                pairs = zip(self.in_full, passes, strict=True)
                self.in_full = [index for index, passed in pairs if passed or forced[index]]
        self._attention: dict[int, Tensor] = {}
        if attention:
            self._attention = dict(zip(self.in_full, torch.stack(attention).mean(0), strict=True))

    def attention(self, index: int) -> list[float] | None:
        weights = self._attention.get(index)
        return None if weights is None else weights[: len(self.posts[index].text)].tolist()

    def either_way(self, indexes: list[int]) -> list[tuple[float, float]]:
        """The scores of some posts without and with the hypothesis flag."""
        plain, supposed = (
            self._scores(self.logits[:, indexes]),
            self._scores(self._supposing(indexes)),
        )
        return list(zip(plain.tolist(), supposed.tolist(), strict=True))

    def suppose(self, indexes: list[int]) -> None:
        """Set the hypothesis flag on some posts."""
        self.logits[:, indexes] = self._supposing(indexes)

    def pooled(self) -> Tensor:
        """The model's probabilities (posts, outputs), each head summing to 1."""
        scores = self._scores(self.logits).float()[:, None]
        weights = torch.tensor([member.weight for member in self.model.card.members])
        logits = torch.einsum("n,npo->po", weights, self.logits)
        not_lead = logits[:, 1 : VERDICT_COLUMNS.stop].softmax(1) * (1 - scores)
        sides = [logits[:, head].softmax(1) for head in (CATEGORY_COLUMNS, REASON_COLUMNS)]
        return torch.cat([scores, not_lead, *sides], 1)

    def opinions(self) -> list[Prediction]:
        pooled = self.pooled()
        verdicts = [VERDICTS[column] for column in pooled[:, VERDICT_COLUMNS].argmax(1).tolist()]
        categories: Sequence[Category | None] = [None] * len(verdicts)
        if pooled.shape[1] > CATEGORY_COLUMNS.start:
            categories = [CATEGORIES[c] for c in pooled[:, CATEGORY_COLUMNS].argmax(1).tolist()]
        each = lead_log_odds(self.logits).sigmoid()
        gaps = (each.amax(0) - each.amin(0)).tolist()
        return list(map(Prediction, self._scores(self.logits).tolist(), verdicts, categories, gaps))

    def _scores(self, logits: Tensor) -> Tensor:
        return self.model.combine(lead_log_odds(logits))

    def _supposing(self, indexes: list[int]) -> Tensor:
        logits = self.logits[:, indexes]  # a copy
        posts = [self.posts[index] for index in indexes]
        posts = [replace(post, flags=post.flags._replace(hypothesis=True)) for post in posts]
        for row, network in zip(logits, self.model.networks, strict=True):
            if posts and isinstance(network, UnrealityNetwork) and network.reads_hypothesis:
                row[:] = network.judge(posts).logits
        return logits
