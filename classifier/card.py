"""The JSON half of a model folder. Reading it needs no PyTorch, so the web process may."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

FORMAT = 2
CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"


class ModelError(Exception):
    """A model cannot be read or made. The message is one line and names the cause."""


@dataclass(frozen=True)
class Member:
    """One network of a model, and how much its log-odds count in the score."""

    kind: str
    config: dict[str, Any]
    weight: float = 1.0


@dataclass(frozen=True)
class ModelCard:
    name: str
    members: tuple[Member, ...] = ()
    bias: float = 0.0
    threshold: float = 0.5
    # Posts whose log-odds at the gate are lower go no further. None lets every post through.
    gate_cutoff: float | None = None
    # The same for the mean log-odds of the gate and the next network, which reads words.
    word_cutoff: float | None = None
    # Scores are probabilities in a stream with this share of leads. None: not calibrated.
    lead_share: float | None = None
    # The `signals.hypothesis.HypothesisRule` that it was trained with.
    hypothesis_rule: str = "supposition"
    # Whether it was trained on posts whose listed titles were replaced by a mark.
    marks_titles: bool = False
    # For each of the finer heads, by name: a weight per network and a bias per answer. A model
    # without them takes importance, harm and the rest from the starter.
    heads: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    # Added to the lead log-odds in proportion to the chance that the post is news or urgent.
    news_bonus: float = 0.0
    # The data, settings and seed that made it.
    provenance: dict[str, Any] = field(default_factory=dict)
    weights_sha256: str = ""
    format: int = FORMAT

    @property
    def cutoffs(self) -> list[float | None]:
        """The cutoff after each network."""
        count = len(self.members)
        return [self.gate_cutoff, self.word_cutoff, *[None] * count][:count]


def read_card(folder: str | os.PathLike[str]) -> ModelCard:
    path = Path(folder) / CARD_FILE
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise ModelError(f"{folder} was made by a newer Hinomi: upgrade to use it")
        card = ModelCard(**fields | {"members": tuple(Member(**m) for m in fields["members"])})
        if not (card.members and 0 <= card.threshold <= 1):
            raise ValueError("it needs a network, and a threshold from 0 to 1")
    except OSError as error:
        raise ModelError(
            f"{folder} is not a model folder: {CARD_FILE}: {error.strerror}"
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged: {error}") from error
    return card


def write_card(card: ModelCard, folder: Path) -> None:
    text = json.dumps(asdict(card) | {"format": FORMAT}, ensure_ascii=False, indent=1)
    (folder / CARD_FILE).write_text(text + "\n", encoding="utf-8")
