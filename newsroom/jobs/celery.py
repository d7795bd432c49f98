"""Celery, for the workers that hold a model. A message only tells a worker to look at its queue."""

import os
import time
from typing import Any

from celery import Celery, signals
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")
# They would import every view, at a cost of a second and 40 MB to each worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")

# Short, so that messages cannot pile up behind a long task. The sweep makes up for a lost one.
EXPIRY_SECONDS = 10

app = Celery("hinomi")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def send(task: str) -> None:
    """To the queue that the task's name begins with. Its one argument is the time of sending."""
    queue = task.partition(".")[0]
    app.send_task(
        task, [time.time()], queue=queue, expires=EXPIRY_SECONDS, retry=False, ignore_result=True
    )


def send_on_commit(task: str) -> None:
    """A failure to send is only logged, since the work is in the database already."""
    transaction.on_commit(lambda: send(task), robust=True)


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Celery leaves logging as Django set it up only if this signal has a receiver."""
