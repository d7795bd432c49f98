"""A linear model of hashed character n-grams: cheap enough to read every post."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from classifier.models.inputs import NetworkInput, code_points
from classifier.models.network import ALL_OUTPUTS, Network, Output

_MULTIPLIER = np.uint32(0x9E3779B1)  # 2**32 over the golden ratio, which scatters the high bits


@dataclass(frozen=True)
class GateConfig:
    bits: int = 18  # the table has 2**bits rows
    longest: int = 3
    rank: int = 8  # a row per n-gram and output would not fit the download
    outputs: int = ALL_OUTPUTS
    dropout: float = 0.0  # the share of n-grams left out in training


class Gate(Network):
    def __init__(self, config: GateConfig) -> None:
        super().__init__()
        self.config = config
        self.table = nn.EmbeddingBag(2**config.bits, config.rank, mode="sum")
        nn.init.zeros_(self.table.weight)  # an n-gram that training never saw says nothing
        self.classifier = nn.Linear(config.rank, config.outputs)

    def encode(self, posts: Sequence[NetworkInput]) -> tuple[Tensor, ...]:
        points, lengths = code_points(posts)
        starts = lengths.cumsum() - lengths
        # Every character starts one n-gram of each size; those near the end run on into zeros.
        left = np.repeat(starts + lengths, lengths) - np.arange(len(points))
        rows = np.empty((len(points), self.config.longest), np.int64)
        hashes = np.zeros_like(points)
        for ahead in range(self.config.longest):
            following = np.where(left > ahead, np.roll(points, -ahead), 0)
            hashes = (hashes + following + 1) * _MULTIPLIER
            hashes ^= hashes >> 15
            rows[:, ahead] = (hashes * _MULTIPLIER) >> (32 - self.config.bits)
        return torch.from_numpy(rows), torch.from_numpy(starts), torch.from_numpy(lengths)

    def forward(self, rows: Tensor, starts: Tensor, lengths: Tensor) -> Output:
        kept = None
        if self.training:
            kept = nn.functional.dropout(rows.new_ones(rows.numel()).float(), self.config.dropout)
        total = self.table(rows.flatten(), starts * self.config.longest, kept)  # (posts, rank)
        return Output(self.classifier(total / lengths.clamp(min=1).sqrt()[:, None]))
