from newsroom.jobs.celery import app
from newsroom.jobs.loop import Job
from newsroom.training.run_monitor import run_next
from newsroom.training.runs import TRAINING_TASK

JOB = Job(TRAINING_TASK, run_next, interval=10, part="training")


@app.task(name=TRAINING_TASK)
def train(_sent: float) -> None:
    """Sent when a run is asked for, and by the worker's sweep."""
    JOB.run_round()
