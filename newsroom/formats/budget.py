"""A cap on the work of reading a file, for a web request that needs only its beginning."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MAX_CPU_SECONDS = 0.5
MAX_CHARACTERS = 2**21  # the densest JSON takes about 45 bytes a character once parsed


class OverBudget(Exception):
    """Reading was stopped. The file may well be sound."""


@dataclass(slots=True)
class _Budget:
    deadline: float  # in this thread's CPU time, so that a busy server does not shorten it
    characters: int


_current: ContextVar[_Budget | None] = ContextVar("reading_budget", default=None)


@contextmanager
def reading_budget() -> Iterator[None]:
    token = _current.set(_Budget(time.thread_time() + MAX_CPU_SECONDS, MAX_CHARACTERS))
    try:
        yield
    finally:
        _current.reset(token)


def spend(characters: int = 0) -> None:
    """Every reading loop calls this. It can raise `OverBudget` only inside `reading_budget`."""
    if budget := _current.get():
        budget.characters -= characters
        if budget.characters < 0 or time.thread_time() > budget.deadline:
            raise OverBudget
