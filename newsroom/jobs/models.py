from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

from newsroom.jobs.clock import recent

SILENT_AFTER = timedelta(minutes=1)


class Leased(models.Model):
    """A row that only one process works on at a time: see `leases`."""

    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def is_leased(self) -> bool:
        return bool(self.leased_until and self.leased_until > timezone.now())


class QueueItem(Leased):
    """A row that waits for a job: see `queues`."""

    # How many of its leases ran out in a row. Null is none.
    crashes = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta:
        abstract = True


class HeartbeatQuerySet(models.QuerySet["Heartbeat"]):
    def alive(self, part: str) -> Self:
        return self.filter(recent("seen_at", SILENT_AFTER), part=part, stopped=False)


class Heartbeat(models.Model):
    """When a job in one process last made progress, or found nothing to do."""

    job = models.CharField(max_length=64)
    part = models.CharField(max_length=32)
    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    seen_at = models.DateTimeField()
    stopped = models.BooleanField(default=False)  # on purpose, so it is no outage
    free_bytes = models.BigIntegerField()  # on the disk of its data folder

    objects = HeartbeatQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "host", "pid"], name="one_heartbeat")]

    def __str__(self) -> str:
        return f"{self.job} on {self.host}"


class SetAsideItem(models.Model):
    """Something that a job failed on and went past. The status page lists them."""

    queue = models.CharField(max_length=32)
    item = models.BigIntegerField()  # the id of a post, an incident and so on, as its queue says
    # Only the exception's class, as its message may quote a post or a secret. Empty for a crash.
    error = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "item"], name="set_aside_once")]

    def __str__(self) -> str:
        return f"{self.queue} {self.item}"

    @classmethod
    def record(cls, queue: str, item: int, error: Exception | None) -> None:
        fields = {"error": type(error).__name__ if error else "", "created_at": timezone.now()}
        cls.objects.update_or_create(queue=queue, item=item, defaults=fields)
