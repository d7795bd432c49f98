from dataclasses import dataclass
from pathlib import Path

from classifier import starter
from classifier.card import read_card


@dataclass(frozen=True, slots=True)
class ActiveModel:
    name: str
    folder: Path
    threshold: float


def active_model() -> ActiveModel:
    """The model that judges posts now. Needs no PyTorch, and workers ask before every batch."""
    card = read_card(starter.MODEL)
    return ActiveModel(card.name, starter.MODEL, card.threshold)
