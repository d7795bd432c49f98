"""The rows behind the dashboard's counts."""

from django.db import models
from django.db.models import Q


class Counted(models.TextChoices):
    """What an `HourlyCount` counts. The comments give its key."""

    # In the hour in which the post was received.
    RECEIVED = "received"
    FLAGGED = "flagged"  # the model's category
    UNFLAGGED = "unflagged"  # the lowest score of its band
    MATCHED = "matched"  # the query's id
    # In the hour of the post's settled verdict.
    CONFIRMED = "confirmed"  # the category
    CHECKED = "checked"  # the verdict on a flagged post
    QUERY_LEADS = "query_leads"  # the query's id, or nothing
    QUERY_NOISE = "query_noise"
    # In the hour of the post's first verdict, and again in the first hour of that day.
    WAITED = "waited"  # minutes, to two digits
    WAITED_BY_DAY = "waited_by_day"


class HourlyCount(models.Model):
    """Part of a count of posts: the rows of one kind, hour and key add up. See `counting`."""

    kind = models.CharField(max_length=16)  # a `Counted`
    hour = models.BigIntegerField()  # its start, in seconds since 1970
    key = models.CharField(max_length=20, blank=True)
    posts = models.IntegerField()  # negative for a correction
    merged = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["kind", "hour", "key", "posts"], name="count_by_hour"),
            models.Index(fields=["kind", "hour"], condition=Q(merged=False), name="count_unmerged"),
        ]

    def __str__(self) -> str:
        return f"{self.posts} {self.kind} {self.key} at {self.hour}"
