from newsroom.jobs.celery import app
from newsroom.rules.changes import remove_expired
from newsroom.rules.rescoring import APPLY_TASK, apply_next_round


@app.task(name=APPLY_TASK)
def apply_changes() -> None:
    """Sent after every change, and every few seconds."""
    remove_expired()
    apply_next_round()
