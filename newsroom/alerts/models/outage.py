from django.db import models
from django.db.models import Q


class OutageSubject(models.TextChoices):
    SOURCE = "source"
    PART = "part"
    QUEUE = "queue"


class Outage(models.Model):
    """A time during which a source or a process was silent, or a queue was stalled."""

    subject = models.CharField(max_length=16, choices=OutageSubject)
    name = models.CharField(max_length=100)
    host = models.CharField(max_length=255, blank=True)  # if the part runs on others too
    since = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "name", "host"],
                condition=Q(ended_at__isnull=True),
                name="outage_told_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} since {self.since:%Y-%m-%d %H:%M}"
