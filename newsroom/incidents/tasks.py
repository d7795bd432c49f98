import time

from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Ungrouped
from newsroom.jobs.celery import app

STANDING_IN_SECONDS = 2

_first_at_last_sweep: int | None = None


@app.task(name="incidents.group_waiting")
def group_waiting() -> None:
    """The sweep. If the `grouping` part has let the queue stand since the last, do its work."""
    global _first_at_last_sweep
    first = Ungrouped.objects.order_by("id").values_list("id", flat=True).first()
    stalled, _first_at_last_sweep = first == _first_at_last_sweep, first
    deadline = time.monotonic() + STANDING_IN_SECONDS
    while stalled and group_next_batch() and time.monotonic() < deadline:
        pass
