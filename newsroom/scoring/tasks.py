import time

from newsroom.jobs.celery import app
from newsroom.jobs.loop import Job
from newsroom.posts.queue import JUDGE_TASK, SCORING_QUEUE, nudge_workers
from newsroom.scoring.batches import judge_next_batch
from newsroom.scoring.judge_requests import answer_requests


def _judge() -> bool:
    answer_requests()
    return bool(judge_next_batch()) and SCORING_QUEUE.claimable().exists()


JOB = Job(JUDGE_TASK, _judge, interval=3, part="scoring")
_last_round_began = 0.0


@app.task(name=JUDGE_TASK)
def judge_waiting(sent: float = 0) -> None:
    """Judge one batch. Sent when posts are stored, and by the worker's sweep."""
    global _last_round_began
    if 0 < sent < _last_round_began < time.time():  # that round saw what this one is about
        return
    _last_round_began = time.time()
    if JOB.run_round():
        nudge_workers()
