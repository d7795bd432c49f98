"""A quick look for pleas, for choosing what to score first. Needs NumPy, but no PyTorch.

It runs the starter's gate, so it finds a plea that holds no incident word.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from classifier import starter
from classifier.card import WEIGHTS_FILE, read_card
from classifier.labels import Harm
from classifier.models.heads import HARM
from classifier.models.ngrams import FoldedGate
from classifier.text.normalise import readable

# That someone is in danger. About one post in a hundred reaches it, in a surge too.
LOWEST_CHANCE = 0.005
_LONGEST = 280  # characters that are read
_TEXTS_AT_A_TIME = 500


def may_be_pleas(texts: Sequence[str]) -> list[bool]:
    """For each text, whether it may say that someone is in danger."""
    return [
        chance >= LOWEST_CHANCE
        for first in range(0, len(texts), _TEXTS_AT_A_TIME)
        for chance in danger_chances(texts[first : first + _TEXTS_AT_A_TIME]).tolist()
    ]


def danger_chances(texts: Sequence[str]) -> NDArray[np.float64]:
    read = [readable(text).text[:_LONGEST] or " " for text in texts]
    return _starter_gate().chances(read)[:, HARM.answers.index(Harm.IN_DANGER)]


@cache
def _starter_gate() -> FoldedGate:
    config = read_card(starter.MODEL).members[0].config
    with safe_open(starter.MODEL / WEIGHTS_FILE, "numpy") as weights:
        table, matrix, biases = (
            weights.get_tensor(f"0/{name}").astype(np.float32)
            for name in ("table.weight", "classifier.weight", "classifier.bias")
        )
    harm = HARM.columns
    return FoldedGate(config["longest"], config["bits"], table @ matrix[harm].T, biases[harm])
