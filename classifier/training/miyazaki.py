"""The first paper's six models, trained with its settings."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from classifier.labels import Example, without_relays
from classifier.models.attention import (
    Attention,
    AttentionConfig,
    AttentionNetwork,
    character_table,
)
from classifier.models.inputs import WINDOW, NetworkInput
from classifier.text.normalise import readable
from classifier.training.checkpoints import Checkpoints
from classifier.training.loop import TrainingSchedule
from classifier.training.pretraining import copy_encoder, pretrain
from classifier.training.progress import Listener, silent
from classifier.training.supervised import LabelledInputs, train_network

SCHEDULE = TrainingSchedule(epochs=10)


@dataclass(frozen=True)
class MiyazakiVariant:
    attention: Attention = Attention.MEAN_VECTOR
    pretrained: bool = True


VARIANTS = {
    "Without attention": MiyazakiVariant(Attention.NONE, pretrained=False),
    "Without attention + multi-task": MiyazakiVariant(Attention.NONE),
    "FinalState": MiyazakiVariant(Attention.FINAL_STATE, pretrained=False),
    "FinalState + multi-task": MiyazakiVariant(Attention.FINAL_STATE),
    "MeanVector": MiyazakiVariant(pretrained=False),
    "MeanVector + multi-task": MiyazakiVariant(),
}


def characters_only(texts: Sequence[str]) -> list[NetworkInput]:
    return [NetworkInput(readable(text).text[:WINDOW]) for text in texts]


class MiyazakiTrainer:
    """Trains any of the variants on one data set and seed. They share one pre-training."""

    def __init__(
        self,
        examples: Sequence[Example],
        checkpoints: Checkpoints,
        *,
        seed: int,
        listener: Listener = silent,
    ) -> None:
        examples = without_relays(examples)
        self.data = LabelledInputs.of(characters_only([e.text for e in examples]), examples)
        self.characters = character_table(post.text for post in self.data.posts)
        self.checkpoints, self.seed, self.listener = checkpoints, seed, listener

    def train(self, variant: MiyazakiVariant) -> AttentionNetwork:
        network = self._untrained(variant.attention)
        task = "multi-task" if variant.pretrained else "single-task"
        stage = f"Miyazaki, seed {self.seed}: attention {variant.attention}, {task}"

        def train() -> None:
            if variant.pretrained:
                copy_encoder(network, self._pretrained())
            train_network(
                network, self.data, SCHEDULE, seed=self.seed, stage=stage, listener=self.listener
            )

        return self.checkpoints.trained(stage, network, train)

    def _pretrained(self) -> AttentionNetwork:
        network = self._untrained(Attention.NONE)
        stage = f"Miyazaki, seed {self.seed}: pre-training"
        return self.checkpoints.trained(
            stage,
            network,
            lambda: pretrain(
                network, self.data.posts, seed=self.seed, stage=stage, listener=self.listener
            ),
        )

    def _untrained(self, attention: Attention) -> AttentionNetwork:
        torch.manual_seed(self.seed)
        return AttentionNetwork(AttentionConfig(self.characters, attention))
