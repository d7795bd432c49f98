"""How long work reports on itself. A listener stops the work by raising."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
    stage: str
    done: int
    total: int
    loss: float | None = None


Listener = Callable[[Step], None]


def silent(step: Step) -> None:
    """The listener for callers who do not watch."""
