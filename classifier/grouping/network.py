"""The chance that two sets of posts tell of one incident. NumPy only, as workers lack PyTorch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from classifier import starter
from classifier.grouping.features import Statistics

WEIGHTS = starter.FOLDER / "grouping.json"


@dataclass(frozen=True, slots=True)
class Network:
    """A perceptron with tanh between its layers. One layer alone is a logistic regression."""

    statistics: Statistics
    layers: Sequence[tuple[np.ndarray, np.ndarray]]  # weights (inputs, outputs), biases (outputs)

    def chances(self, features: np.ndarray) -> np.ndarray:  # (pairs, features) -> (pairs)
        *hidden, (weights, biases) = self.layers
        for layer in hidden:
            features = np.tanh(features @ layer[0] + layer[1])
        return 1 / (1 + np.exp(-(features @ weights + biases)[:, 0]))

    def save(self, path: Path) -> None:
        values = {
            "shares": self.statistics.shares,
            "common_words": sorted(self.statistics.common_words),
            "layers": [[part.round(4).tolist() for part in layer] for layer in self.layers],
        }
        path.write_text(json.dumps(values, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        values = json.loads(path.read_text(encoding="utf-8"))
        statistics = Statistics(values["shares"], frozenset(values["common_words"]))
        return cls(statistics, [(np.array(w), np.array(b)) for w, b in values["layers"]])


@cache
def shipped_network() -> Network:
    return Network.load(WEIGHTS)
