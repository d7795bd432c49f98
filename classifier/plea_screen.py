"""A quick look for pleas, for choosing what to score first. Needs NumPy, but no PyTorch.

It runs the starter's gate, so it finds a plea that holds no incident word.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from classifier import starter
from classifier.card import WEIGHTS_FILE, read_card
from classifier.labels import Harm
from classifier.models.heads import HARM
from classifier.models.ngrams import ngram_rows
from classifier.text.normalise import readable

# That someone is in danger. About one post in a hundred reaches it, in a surge too.
LOWEST_CHANCE = 0.005
_LONGEST = 280  # characters that are read
_TEXTS_AT_A_TIME = 500


class _Gate(NamedTuple):
    longest: int
    bits: int
    table: NDArray[np.float32]  # (rows, harm answers)
    biases: NDArray[np.float32]


def may_be_pleas(texts: Sequence[str]) -> list[bool]:
    """For each text, whether it may say that someone is in danger."""
    return [
        chance >= LOWEST_CHANCE
        for first in range(0, len(texts), _TEXTS_AT_A_TIME)
        for chance in danger_chances(texts[first : first + _TEXTS_AT_A_TIME]).tolist()
    ]


def danger_chances(texts: Sequence[str]) -> NDArray[np.float64]:
    gate = _starter_gate()
    read = [readable(text).text[:_LONGEST] or " " for text in texts]
    rows, starts, lengths = ngram_rows(read, gate.longest, gate.bits)
    totals = np.add.reduceat(gate.table.take(rows.ravel(), axis=0), starts * gate.longest)
    odds = np.exp(totals / np.sqrt(lengths)[:, None] + gate.biases)
    chances: NDArray[np.float64] = odds[:, HARM.answers.index(Harm.IN_DANGER)] / odds.sum(1)
    return chances


@cache
def _starter_gate() -> _Gate:
    """The gate is linear, so its two layers multiply into one small table."""
    config = read_card(starter.MODEL).members[0].config
    with safe_open(starter.MODEL / WEIGHTS_FILE, "numpy") as weights:
        table, matrix, biases = (
            weights.get_tensor(f"0/{name}").astype(np.float32)
            for name in ("table.weight", "classifier.weight", "classifier.bias")
        )
    harm = HARM.columns
    return _Gate(config["longest"], config["bits"], table @ matrix[harm].T, biases[harm])
