"""What the three networks have in common: how they are called, singly and in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from classifier.models.inputs import NetworkInput


@dataclass(frozen=True)
class Output:
    logits: Tensor  # (posts, outputs)
    attention: Tensor | None = None  # (posts, longest text), zero past each text's end


def batches_by_length(
    indexes: Iterable[int], lengths: Sequence[int], characters: int
) -> Iterator[list[int]]:
    """Groups of indexes, longest texts first, that each pad to about so many characters."""
    order = sorted(indexes, key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(characters // max(lengths[order[start]], 1), 1)
        yield order[start : start + size]
        start += size


class Network(nn.Module, ABC):
    config: Any  # a frozen dataclass of plain values, saved on the model card
    # How many characters, padding included, to judge at a time.
    characters_per_batch = 200_000
    # Whether a batch costs as much as its longest text, so that training should sort by length.
    pads = False

    @abstractmethod
    def encode(self, posts: Sequence[NetworkInput]) -> tuple[Tensor, ...]:
        """The arguments of `forward`."""

    def read(self, posts: Sequence[NetworkInput]) -> Output:
        device = next(self.parameters()).device
        output: Output = self(*(tensor.to(device) for tensor in self.encode(posts)))
        return output

    @torch.inference_mode()
    def judge(self, posts: Sequence[NetworkInput]) -> Output:
        """Read any number of posts (at least one), in batches of like length."""
        self.eval()
        lengths = [len(post.text) for post in posts]
        logits = attention = None
        for batch in batches_by_length(range(len(posts)), lengths, self.characters_per_batch):
            output = self.read([posts[index] for index in batch])
            if logits is None:
                logits = torch.empty(len(posts), output.logits.shape[1])
            logits[batch] = output.logits.cpu()
            if output.attention is not None:
                if attention is None:  # the first batch holds the longest text
                    attention = torch.zeros(len(posts), output.attention.shape[1])
                attention[batch, : output.attention.shape[1]] = output.attention.cpu()
        if logits is None:
            raise ValueError("there are no posts to judge")
        return Output(logits, attention)
