"""The character BiLSTM with attention of Miyazaki et al. (2017). Defaults are the paper's best."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import torch
from torch import Tensor, nn

from classifier.models.heads import BINARY_OUTPUTS, FINER_COLUMNS
from classifier.models.inputs import NetworkInput
from classifier.models.network import Network, Output
from classifier.models.ngrams import code_points
from classifier.models.vectors import WordVectors

PADDING, UNKNOWN = 0, 1


class Attention(StrEnum):
    NONE = "none"
    FINAL_STATE = "final-state"
    MEAN_VECTOR = "mean-vector"


@dataclass(frozen=True)
class AttentionConfig:
    characters: str  # commonest first
    attention: Attention = Attention.MEAN_VECTOR
    embedding: int = 64  # the paper does not say
    hidden: int = 200
    layers: tuple[int, int] = (200, 100)
    outputs: int = BINARY_OUTPUTS
    # Beyond the paper:
    dropout: float = 0.0
    word_vectors: bool = False  # each character also gets the vector of the word that it is in
    # The finer heads also take their strongest evidence from any one state. Attention finds one
    # subject in a post, which may list several kinds of damage.
    max_pooling: bool = False


def character_table(texts: Iterable[str], at_least: int = 2) -> str:
    counts = Counter("".join(texts))
    return "".join(char for char, count in counts.most_common() if count >= at_least)


def mirror(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each row of a (posts, time) tensor, leaving the padding at the end."""
    time = torch.arange(sequences.shape[1], device=sequences.device)
    last = lengths[:, None] - 1
    return sequences.gather(1, torch.where(time <= last, last - time, time))


def attend(states: Tensor, lengths: Tensor, kind: Attention) -> tuple[Tensor, Tensor | None]:
    """One direction's feature (posts, hidden) and weights (posts, time), as in section 2.2."""
    final = states[torch.arange(states.shape[0]), lengths - 1]  # h_f
    if kind == Attention.NONE:
        return final, None
    real = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
    if kind == Attention.FINAL_STATE:
        query = final
    else:
        query = ((real / lengths[:, None])[:, None] @ states)[:, 0]  # h_m
    scores = (query[:, None] @ states.transpose(1, 2))[:, 0]  # score_t = query · h_t
    weights = scores.masked_fill(~real, -torch.inf).softmax(1)  # W_t
    return (weights[:, None] @ states)[:, 0] + final, weights  # a + h_f


class AttentionNetwork(Network):
    characters_per_batch = 3_000
    pads = True

    def __init__(self, config: AttentionConfig, vectors: WordVectors | None = None) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(len(config.characters) + 2, config.embedding, PADDING)
        # Two one-way LSTMs, the second fed mirrored text, so that padding always comes last and
        # changes no state. Packed sequences would do the same at a fraction of the speed.
        self.directions = nn.ModuleList(
            nn.LSTM(config.embedding, config.hidden, batch_first=True) for _ in range(2)
        )
        self.dropout = nn.Dropout(config.dropout)
        first, second = config.layers
        self.classifier = nn.Sequential(
            nn.Linear(2 * config.hidden, first),
            nn.ELU(),
            nn.Linear(first, second),
            nn.ELU(),
            nn.Linear(second, config.outputs),
        )
        if config.max_pooling:
            finer = config.outputs - FINER_COLUMNS.start
            self.detectors = nn.ModuleList(nn.Linear(config.hidden, finer) for _ in range(2))
        self.vectors = vectors if config.word_vectors else None
        if self.vectors is not None:
            self.word_projection = nn.Linear(self.vectors.width, config.embedding, bias=False)
            nn.init.zeros_(self.word_projection.weight)  # start from what pre-training learnt
        self._ids = np.full(sys.maxunicode + 1, UNKNOWN, np.int32)
        self._ids[[ord(char) for char in config.characters]] = range(2, len(config.characters) + 2)

    def encode(self, posts: Sequence[NetworkInput]) -> tuple[Tensor, ...]:
        points, counts = code_points([post.text for post in posts])
        lengths = torch.from_numpy(counts)
        real = torch.arange(max(int(lengths.max()), 1)) < lengths[:, None]
        characters = torch.full(real.shape, PADDING)
        characters[real] = torch.from_numpy(self._ids[points]).long()
        words = torch.zeros_like(characters)
        if self.vectors is not None:
            sizes = np.concatenate([post.words[:, 2] for post in posts], dtype=np.int64)
            ends = torch.tensor([sum(post.words[:, 2].tolist()) for post in posts])
            in_word = torch.arange(real.shape[1]) < ends[:, None]
            words[in_word] = self.vectors.rows(posts).repeat_interleave(torch.from_numpy(sizes))
        return characters, words, lengths.clamp(min=1)  # an empty text reads as one padding

    def inputs(self, characters: Tensor, words: Tensor | None) -> Tensor:
        inputs: Tensor = self.embedding(characters)  # (posts, time, embedding)
        if self.vectors is not None and words is not None:
            inputs = inputs + self.word_projection(self.vectors.table[words])
        return self.dropout(inputs)

    def states(self, direction: int, characters: Tensor, words: Tensor | None = None) -> Tensor:
        """The state after each character, given in that direction's order of reading."""
        states: Tensor = self.directions[direction](self.inputs(characters, words))[0]
        return states  # (posts, time, hidden)

    def forward(self, characters: Tensor, words: Tensor, lengths: Tensor) -> Output:
        forwards = self.states(0, characters, words)
        backwards = self.states(1, mirror(characters, lengths), mirror(words, lengths))
        ahead, weights_ahead = attend(forwards, lengths, self.config.attention)
        behind, weights_behind = attend(backwards, lengths, self.config.attention)
        logits = self.classifier(self.dropout(torch.cat([ahead, behind], 1)))
        if self.config.max_pooling:
            padding = torch.arange(words.shape[1], device=words.device)[:, None] >= lengths
            for detector, states in zip(self.detectors, (forwards, backwards), strict=True):
                by_time = detector(states.transpose(0, 1))  # as they lie in memory, to save a copy
                found = by_time.masked_fill_(padding[..., None], -torch.inf).amax(0)
                logits = logits + nn.functional.pad(found, (FINER_COLUMNS.start, 0))
        if weights_ahead is None or weights_behind is None:
            return Output(logits)
        return Output(logits, (weights_ahead + mirror(weights_behind, lengths)) / 2)
