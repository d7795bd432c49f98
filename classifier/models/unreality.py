"""The feed-forward network of Takei et al. (2017). Defaults are the paper's best."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from classifier.models.heads import BINARY_OUTPUTS
from classifier.models.inputs import Flags, NetworkInput
from classifier.models.network import Network, Output
from classifier.models.vectors import UNKNOWN, WordVectors

# Each group of flags makes one input, which is 1 if any flag in the group is set.
FlagGroups = tuple[tuple[str, ...], ...]
PHRASE_FLAGS: FlagGroups = (("tv",), ("virtual",), ("idiom",))
HYPOTHESIS_FLAG: FlagGroups = (("hypothesis",),)


@dataclass(frozen=True)
class UnrealityConfig:
    flags: FlagGroups = PHRASE_FLAGS
    layers: tuple[int, int] = (500, 250)
    outputs: int = BINARY_OUTPUTS
    dropout: float = 0.0  # beyond the paper


class UnrealityNetwork(Network):
    def __init__(self, config: UnrealityConfig, vectors: WordVectors) -> None:
        super().__init__()
        self.config, self.vectors = config, vectors
        first, second = config.layers
        self.classifier = nn.Sequential(
            nn.Linear(vectors.width + len(config.flags), first),
            nn.BatchNorm1d(first),
            nn.ELU(),
            nn.Dropout(config.dropout),
            nn.Linear(first, second),
            nn.BatchNorm1d(second),
            nn.ELU(),
            nn.Dropout(config.dropout),
            nn.Linear(second, config.outputs),
        )
        members = [[flag in group for group in config.flags] for flag in Flags._fields]
        self._members = torch.tensor(members, dtype=torch.float)  # (flags, groups)

    @property
    def reads_hypothesis(self) -> bool:
        return any("hypothesis" in group for group in self.config.flags)

    def encode(self, posts: Sequence[NetworkInput]) -> tuple[Tensor, ...]:
        counts = torch.tensor([len(post.words) for post in posts])
        flags = torch.tensor([post.flags for post in posts], dtype=torch.float)
        groups = (flags @ self._members).clamp(max=1)
        return self.vectors.rows(posts), counts.cumsum(0) - counts, groups

    def forward(self, words: Tensor, first_words: Tensor, flags: Tensor) -> Output:
        sentence = nn.functional.embedding_bag(  # (posts, width), the mean over known words
            words, self.vectors.table, first_words, mode="mean", padding_idx=UNKNOWN
        )
        return Output(self.classifier(torch.cat([sentence, flags], 1)))
