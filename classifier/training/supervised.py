"""Posts with the answers that a network should give, and training on them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from classifier.labels import Example
from classifier.models.inputs import NetworkInput
from classifier.models.logits import LOSS_WEIGHTS, log_probabilities, targets_for
from classifier.models.network import Network
from classifier.training.loop import TrainingSchedule, fit
from classifier.training.progress import Listener, silent


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Each post's loss, over the heads that the network has. Targets may be soft."""
    weighted = (targets * LOSS_WEIGHTS)[:, : logits.shape[1]].to(logits.device)
    return -(weighted * log_probabilities(logits)).sum(1)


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
    data: LabelledInputs,
    schedule: TrainingSchedule,
    *,
    seed: int,
    stage: str = "training",
    listener: Listener = silent,
) -> None:
    def loss_of(batch: list[int]) -> Tensor:
        output = network.read([data.posts[index] for index in batch])
        return cross_entropy(output.logits, data.targets[batch]).mean()

    lengths = [len(post.text) for post in data.posts] if network.pads else None
    fit(
        network,
        loss_of,
        data.draw,
        schedule,
        lengths=lengths,
        seed=seed,
        stage=stage,
        listener=listener,
    )
