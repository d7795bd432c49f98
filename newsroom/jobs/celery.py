"""The Celery app. The database is the truth; a message only tells a worker to go and look."""

import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")
# They would import every view, at a cost of a second and 40 MB to each worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")

app = Celery("hinomi")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Celery leaves logging as Django set it up only if this signal has a receiver."""
