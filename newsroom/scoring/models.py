from datetime import timedelta

from django.db import models
from django.utils import timezone

SILENT_AFTER = timedelta(seconds=60)


class Heartbeat(models.Model):
    """When a scoring worker last finished a task. The sweep gives an idle one a task too."""

    worker = models.CharField(max_length=255, unique=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.worker


def record_heartbeat(worker: str) -> None:
    Heartbeat.objects.update_or_create(worker=worker, defaults={"seen_at": timezone.now()})


def live_workers() -> int:
    return Heartbeat.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER).count()
