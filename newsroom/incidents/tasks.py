from newsroom.config.celery import app
from newsroom.incidents.grouping import BATCH_SIZE, group_next_batch
from newsroom.incidents.waiting import GROUP_TASK, nudge_grouping


@app.task(name=GROUP_TASK)
def group_waiting() -> None:
    """Group one batch. Sent when leads are judged, and every few seconds as the sweep."""
    if group_next_batch() == BATCH_SIZE:
        nudge_grouping()
