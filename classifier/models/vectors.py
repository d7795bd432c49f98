"""A frozen table of word vectors.

Words are kept only as 32-bit hashes, so a table trained on private posts does not list their
words, and half a million of them load at once.
"""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from classifier.models.inputs import NO_LEMMA, NetworkInput, word_hashes

UNKNOWN = 0  # the row of zeros that stands for any word without a vector


class WordVectors(nn.Module):
    keys: Tensor  # (words,) sorted hashes
    key_rows: Tensor  # (words,) several words may share a row
    table: Tensor  # (rows, width)

    def __init__(self, keys: Tensor, key_rows: Tensor, table: Tensor) -> None:
        super().__init__()
        # Several networks share one table, so it is saved beside them and not inside each.
        self.register_buffer("table", table.float(), persistent=False)
        self.keys, self.key_rows = keys, key_rows

    @classmethod
    def from_words(cls, rows: Mapping[str, int], table: NDArray[np.float32]) -> Self:
        keys, first = np.unique(_keys(np.fromiter(word_hashes(rows), np.uint32)), return_index=True)
        key_rows = np.fromiter(rows.values(), np.int32)[first] + 1
        padded = np.vstack([np.zeros_like(table[:1]), table])
        return cls(torch.from_numpy(keys), torch.from_numpy(key_rows), torch.from_numpy(padded))

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def tensors(self) -> dict[str, Tensor]:
        """The arguments that build this table again."""
        return {"keys": self.keys, "key_rows": self.key_rows, "table": self.table}

    def fingerprint(self) -> tuple[int, ...]:
        """Enough to tell one set of vectors from another."""
        return (*self.table.shape, int(self.keys.sum()), int(self.table.abs().double().sum()))

    def rows(self, posts: Sequence[NetworkInput]) -> Tensor:
        """The row of every word, post after post: that of its surface, or else of its lemma."""
        surfaces, lemmas, _ = np.concatenate([post.words for post in posts]).T
        rows = self._look_up(surfaces)
        by_lemma = (rows.numpy() == UNKNOWN) & (lemmas != NO_LEMMA)
        rows[by_lemma] = self._look_up(lemmas[by_lemma])
        return rows.long()

    def _look_up(self, hashes: NDArray[np.uint32]) -> Tensor:
        keys = torch.from_numpy(_keys(hashes))
        places = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return torch.where(self.keys[places] == keys, self.key_rows[places], UNKNOWN)


def _keys(hashes: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Signed, since PyTorch searches no unsigned numbers."""
    return (hashes.astype(np.int64) - 2**31).astype(np.int32)
