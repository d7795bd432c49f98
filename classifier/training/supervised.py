"""Posts with the answers that a network should give, and teaching them to it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from classifier.labels import Example
from classifier.models import network as columns
from classifier.models.inputs import NetworkInput
from classifier.models.network import Network
from classifier.training.loop import TrainingSchedule, fit
from classifier.training.progress import Listener, silent

# The verdict is the task; category and reason are learnt on the side.
HEAD_WEIGHTS = (
    (columns.VERDICT_COLUMNS, 1.0),
    (columns.CATEGORY_COLUMNS, 0.5),
    (columns.REASON_COLUMNS, 0.3),
)


def targets_for(examples: Sequence[Example]) -> Tensor:
    """One row per example, laid out like logits. A head whose answer is unknown is all zeros."""
    answers = (*columns.VERDICTS, *columns.CATEGORIES, *columns.REASONS)
    rows = [[answer in (e.verdict, e.category, e.reason) for answer in answers] for e in examples]
    return torch.tensor(rows, dtype=torch.float).reshape(len(examples), len(answers))


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Each post's loss, over the heads that the network has. Targets may be soft."""
    targets = targets[:, : logits.shape[1]].to(logits.device)
    losses = [
        -weight * (targets[:, head] * logits[:, head].log_softmax(1)).sum(1)
        for head, weight in HEAD_WEIGHTS
        if head.start < logits.shape[1]
    ]
    return torch.stack(losses).sum(0)


@dataclass(frozen=True)
class LabelledInputs:
    posts: Sequence[NetworkInput]
    targets: Tensor  # (posts, outputs)
    # How often each post comes up in an epoch, on average: 0.1 samples a big pool, 3 repeats.
    rates: Sequence[float]

    @classmethod
    def of(
        cls, posts: Sequence[NetworkInput], examples: Sequence[Example], rate: float = 1
    ) -> Self:
        return cls(posts, targets_for(examples), [rate] * len(posts))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            [*self.posts, *other.posts],
            torch.cat([self.targets, other.targets]),
            [*self.rates, *other.rates],
        )

    def thinned_to(self, count: float) -> Self:
        """The same mix, with at most `count` posts to an epoch."""
        scale = min(count / max(sum(self.rates), 1), 1)
        return replace(self, rates=[rate * scale for rate in self.rates])

    def draw(self, rng: random.Random) -> list[int]:
        return [
            index for index, rate in enumerate(self.rates) for _ in range(int(rate + rng.random()))
        ]


def train_network(
    network: Network,
    lessons: LabelledInputs,
    schedule: TrainingSchedule,
    *,
    seed: int,
    stage: str = "training",
    listener: Listener = silent,
) -> None:
    def loss_of(batch: list[int]) -> Tensor:
        output = network.read([lessons.posts[index] for index in batch])
        return cross_entropy(output.logits, lessons.targets[batch]).mean()

    lengths = [len(post.text) for post in lessons.posts] if network.pads else None
    fit(
        network,
        loss_of,
        lessons.draw,
        schedule,
        lengths=lengths,
        seed=seed,
        stage=stage,
        listener=listener,
    )
