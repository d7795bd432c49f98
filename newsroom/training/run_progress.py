"""Writing a run's progress where its page can read it."""

import math
import time
from collections.abc import Mapping
from statistics import fmean

from classifier.training.progress import Step
from newsroom.training.runs import running

SECONDS_BETWEEN_REPORTS = 1
CURVE_POINTS = 20
MIN_SHARE_FOR_ESTIMATE = 0.03  # of the work must be done before the time left is estimated


class RunEnded(Exception):
    """The run was cancelled, or marked as abandoned."""


class ProgressReporter:
    """A `Listener`. `plan` gives each stage's share of the work; any other is reported alone."""

    def __init__(self, run_id: int) -> None:
        self.run_id = run_id
        self.plan: Mapping[str, float] = {}
        self._done: dict[str, float] = {}
        self._losses: dict[str, dict[int, list[float]]] = {}
        self._started = self._stage_started = self._reported = time.monotonic()

    def __call__(self, step: Step) -> None:
        now, is_new = time.monotonic(), step.stage not in self._done
        if is_new:
            self._stage_started = now
            self._started = self._started if self._done else now
        self._done[step.stage] = step.done / step.total
        if step.loss is not None and math.isfinite(step.loss):
            point = (step.done - 1) * CURVE_POINTS // step.total
            self._losses.setdefault(step.stage, {}).setdefault(point, []).append(step.loss)
        if is_new or now - self._reported >= SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._report(step.stage, now)

    def curves(self) -> list[tuple[str, list[float | None]]]:
        return [
            (stage, [fmean(losses[at]) if at in losses else None for at in range(CURVE_POINTS)])
            for stage, losses in self._losses.items()
        ]

    def _report(self, stage: str, now: float) -> None:
        share, elapsed = self._done[stage], now - self._stage_started
        if stage in self.plan:
            work = sum(cost * self._done.get(name, 0) for name, cost in self.plan.items())
            share, elapsed = work / sum(self.plan.values()), now - self._started
        if not running(self.run_id).update(
            stage=stage,
            progress=share,
            seconds_left=elapsed * (1 - share) / share if share >= MIN_SHARE_FOR_ESTIMATE else None,
            stage_only=stage not in self.plan,
            curves=self.curves(),
        ):
            raise RunEnded
