from datetime import timedelta

from django.db import models
from django.utils import timezone

BEAT = timedelta(seconds=2)  # tasks come faster, and each write queues for the disk
SILENT_AFTER = timedelta(seconds=60)


class Heartbeat(models.Model):
    """When a scoring worker last finished a task. The sweep gives an idle one a task too."""

    worker = models.CharField(max_length=255, unique=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.worker


class Question(models.Model):
    """Texts that someone is waiting to see judged. The row lasts as long as the wait."""

    texts = models.TextField()  # a JSON list
    expires_at = models.DateTimeField()
    taken = models.BooleanField(default=False)
    findings = models.TextField(blank=True)  # a JSON list, once answered
    failure = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Question {self.pk}"


def record_heartbeat(worker: str) -> None:
    now = timezone.now()
    if not Heartbeat.objects.filter(worker=worker, seen_at__gt=now - BEAT).exists():
        Heartbeat.objects.update_or_create(worker=worker, defaults={"seen_at": now})


def live_workers() -> int:
    return Heartbeat.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER).count()
