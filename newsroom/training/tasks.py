from typing import Any

from celery import signals

from newsroom.jobs.celery import app
from newsroom.training import run_monitor
from newsroom.training.runs import ATTEND_TASK


@app.task(name=ATTEND_TASK)
def attend() -> None:
    """Sent when a run is asked for, and every few seconds. Lasts as long as the run."""
    run_monitor.attend()


@signals.worker_shutting_down.connect
def _stop_the_run(**_: Any) -> None:
    run_monitor.stopping.set()
