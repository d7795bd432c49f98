"""Teaching one trained network more, while holding it to the answers that it gives now."""

import copy
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from classifier.models.attention import AttentionNetwork
from classifier.models.evidence import Evidence
from classifier.models.network import ALL_OUTPUTS, Network
from classifier.models.vectors import WordVectors
from classifier.training.lessons import HEAD_WEIGHTS, Lessons, cross_entropy
from classifier.training.loop import Schedule, fit
from classifier.training.pretraining import LanguageModel
from classifier.training.progress import Listener

# Beside the network's own answers. Its prediction heads are never saved, so they start untrained.
NEXT_CHARACTER_WEIGHT = 0.1


def own_answers(network: Network, posts: Sequence[Evidence]) -> Tensor:
    """What the network says, as soft targets. Its own, so that its weight in the score holds."""
    answers = torch.zeros(len(posts), ALL_OUTPUTS)
    if posts:
        logits = network.judge(posts).logits
        heads = torch.cat([logits[:, head].softmax(1) for head, _ in HEAD_WEIGHTS], 1)
        answers[:, : heads.shape[1]] = heads
    return answers


class Pupil(nn.Module):
    """A copy of a network to train. Its batch statistics stay those of its long first training."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        shared = {id(m): m for m in network.modules() if isinstance(m, WordVectors)}
        self.network = copy.deepcopy(network, shared)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm1d):
                module.eval()
        return self

    def learn(
        self,
        lessons: Lessons,
        schedule: Schedule,
        *,
        predicting: bool = False,
        seed: int,
        stage: str,
        listener: Listener,
    ) -> None:
        """With `predicting`, an attention network also learns to predict the next character."""
        network, language = self.network, None
        if predicting and isinstance(network, AttentionNetwork):
            torch.manual_seed(seed)
            language = LanguageModel(network)

        def loss_of(batch: list[int]) -> Tensor:
            device = next(network.parameters()).device
            inputs = [t.to(device) for t in network.encode([lessons.posts[i] for i in batch])]
            loss = cross_entropy(network(*inputs).logits, lessons.targets[batch]).mean()
            if language is not None:
                loss = loss + NEXT_CHARACTER_WEIGHT * language(inputs[0], inputs[-1])
            return loss

        fit(
            nn.ModuleList([self] if language is None else [self, language.heads]),
            loss_of,
            lessons.draw,
            schedule,
            lengths=[len(post.text) for post in lessons.posts] if network.pads else None,
            seed=seed,
            stage=stage,
            listener=listener,
        )
