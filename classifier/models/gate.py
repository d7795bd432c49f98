"""A linear model of hashed character n-grams: cheap enough to read every post."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from classifier.models.heads import ALL_OUTPUTS
from classifier.models.inputs import NetworkInput
from classifier.models.network import Network, Output
from classifier.models.ngrams import ngram_rows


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
        arrays = ngram_rows([post.text for post in posts], self.config.longest, self.config.bits)
        return tuple(map(torch.from_numpy, arrays))

    def forward(self, rows: Tensor, starts: Tensor, lengths: Tensor) -> Output:
        kept = None
        if self.training:
            kept = nn.functional.dropout(rows.new_ones(rows.numel()).float(), self.config.dropout)
        total = self.table(rows.flatten(), starts * self.config.longest, kept)  # (posts, rank)
        return Output(self.classifier(total / lengths.clamp(min=1).sqrt()[:, None]))
