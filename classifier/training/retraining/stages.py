"""The stages of a run by name. Needs no PyTorch, so that pages can name them."""

from enum import StrEnum


class Stage(StrEnum):
    SIFTING = "sifting the stream"
    READING = "reading the posts"
    PRETRAINING = "pre-training"
    GATE = "gate"
    UNREALITY = "unreality"
    ATTENTION = "attention"
    COMPARING = "comparing"


def numbered(stage: Stage, number: int) -> str:
    """A model may have several networks of one kind."""
    return stage if number == 1 else f"{stage} {number}"
