"""Hashed character n-grams, as the gate reads them. Needs no PyTorch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = np.uint32(0x9E3779B1)  # 2**32 over the golden ratio, which scatters the high bits


def code_points(texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """All the texts' characters end to end, and each text's length."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), lengths


def ngram_rows(
    texts: Sequence[str], longest: int, bits: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """The table rows (characters, longest), and each text's first character and length."""
    points, lengths = code_points(texts)
    starts = lengths.cumsum() - lengths
    # Every character starts one n-gram of each size; those near the end run on into zeros.
    left = np.repeat(starts + lengths, lengths) - np.arange(len(points))
    rows = np.empty((len(points), longest), np.int64)
    hashes, padded = np.zeros_like(points), np.concatenate([points, np.zeros(longest, np.uint32)])
    for ahead in range(longest):
        following = padded[ahead : ahead + len(points)] * (left > ahead)
        hashes = (hashes + following + 1) * _MULTIPLIER
        hashes ^= hashes >> 15
        rows[:, ahead] = (hashes * _MULTIPLIER) >> (32 - bits)
    return rows, starts, lengths


class FoldedGate(NamedTuple):
    """A gate is linear, so its two layers multiply into one small table."""

    longest: int
    bits: int
    table: NDArray[np.floating]  # (rows, answers)
    biases: NDArray[np.floating]

    def chances(self, texts: Sequence[str]) -> NDArray[np.float64]:  # (texts, answers)
        rows, starts, lengths = ngram_rows(texts, self.longest, self.bits)
        weights = self.table.take(rows.ravel(), axis=0).astype(np.float32, copy=False)
        has_text = lengths > 0  # `reduceat` cannot sum nothing
        totals = np.zeros((len(texts), len(self.biases)))
        totals[has_text] = np.add.reduceat(weights, starts[has_text] * self.longest)
        odds = np.exp(totals / np.sqrt(np.maximum(lengths, 1))[:, None] + self.biases)
        chances: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
        return chances
