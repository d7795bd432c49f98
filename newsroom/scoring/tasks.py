import os
import socket
import time
from typing import Any

from celery import signals

from newsroom.jobs.celery import app
from newsroom.posts.queue import JUDGE_TASK, claimable, nudge_workers
from newsroom.scoring.batches import judge_next_batch
from newsroom.scoring.judge_requests import answer_questions
from newsroom.scoring.models import record_heartbeat

_last_round_began = 0.0


@signals.worker_ready.connect
def _begin_without_waiting_for_the_sweep(**_: Any) -> None:
    nudge_workers()


@app.task(name=JUDGE_TASK)
def judge_waiting(sent: float | None = None) -> None:
    """Judge one batch. Sent when posts are stored, and every few seconds as the sweep."""
    global _last_round_began
    # That round has answered this nudge. A pile of them would hold up the queue's other tasks.
    if sent and sent < _last_round_began < time.time():
        return
    _last_round_began = time.time()
    answer_questions()
    if judge_next_batch() and claimable().exists():
        nudge_workers()
    record_heartbeat(f"{socket.gethostname()}:{os.getpid()}")  # a host may have several
