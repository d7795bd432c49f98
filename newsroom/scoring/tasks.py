import socket

from celery import Task

from newsroom.config.celery import app
from newsroom.posts.waiting import JUDGE_TASK, nudge_workers
from newsroom.scoring.batches import BATCH_SIZE, judge_next_batch
from newsroom.scoring.models import record_heartbeat
from newsroom.scoring.typed import answer_questions


@app.task(name=JUDGE_TASK, bind=True)
def judge_waiting(task: Task) -> None:
    """Judge one batch. Sent when posts are stored, and every few seconds as the sweep."""
    answer_questions()
    if judge_next_batch() == BATCH_SIZE:
        nudge_workers()
    record_heartbeat(task.request.hostname or socket.gethostname())
