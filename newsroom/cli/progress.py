"""Progress on stderr: a bar in a terminal, and a plain line now and then in a log."""

import time
from typing import Self

from rich import progress as bars
from rich.console import Console

SECONDS_BETWEEN_LINES = 5


class Progress:
    """A context manager. Call `advance` as work is done, or `update` to move between stages."""

    def __init__(self, stage: str, total: int | None = None) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,  # stdout carries the results
        )
        self._stage, self._done, self._total = stage, 0, total
        self._task = self._bar.add_task(stage, total=total)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def advance(self, steps: int = 1) -> None:
        self.update(self._stage, self._done + steps, self._total)

    def update(self, stage: str, done: int, total: int | None = None) -> None:
        new_stage = stage != self._stage
        self._stage, self._done, self._total = stage, done, total
        if new_stage:
            self._bar.remove_task(self._task)
            self._task = self._bar.add_task(stage, total=total)
        self._bar.update(self._task, completed=done, total=total)
        due = new_stage or time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES
        if due and not self._console.is_terminal:
            self._last_line = time.monotonic()
            self.note(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""))

    def note(self, message: str) -> None:
        """Print a line that stays, above the bar."""
        self._console.print(message, soft_wrap=True)
