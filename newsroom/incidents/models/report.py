from django.db import models
from django.utils import timezone

from newsroom.incidents.choices import STANDINGS
from newsroom.incidents.models.incident import Incident
from newsroom.jobs.models import QueueItem
from newsroom.posts.models import Post


class Report(models.Model):
    """A post's part in an incident, with all that the tally needs to know of it."""

    post = models.OneToOneField(Post, models.CASCADE, related_name="report")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="reports", db_index=False)
    fixed = models.BooleanField(default=False)  # an editor put it here
    claim = models.CharField(max_length=16, choices=STANDINGS)  # what it would be if it were alone
    standing = models.CharField(max_length=16, choices=STANDINGS)  # and what it is among the rest
    at = models.FloatField()  # when it was posted, in seconds since 1970
    # Its own post's id, unless it is a copy.
    original_post_id = models.BigIntegerField(db_column="family", db_index=True)
    author_hash = models.BigIntegerField(db_column="voice", null=True, blank=True)
    category = models.CharField(max_length=16)  # the editors', or else the model's
    placement_hash = models.BigIntegerField(db_column="gist")  # of its text, category and places
    score = models.FloatField()  # 1 once editors call it a lead, and 0 if it is not for us
    pictures = models.BooleanField()
    life_at_risk = models.BooleanField()
    live = models.BooleanField()  # it may raise an alert

    class Meta:
        indexes = [models.Index(fields=["incident", "at"], name="report_timeline")]

    def __str__(self) -> str:
        return f"Post {self.post_id} in incident {self.incident_id}"


class Fingerprint(models.Model):
    """One of the hashes by which the copies of a post find it."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    value = models.BigIntegerField()
    at = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["value", "at", "post"], name="fingerprint_found")]

    def __str__(self) -> str:
        return f"{self.value:x}"


class Ungrouped(QueueItem):
    """A post that the grouping has yet to look at, or must look at again."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    queued_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Post {self.post_id}"


class AlertCheck(QueueItem):
    """An incident that live posts have changed, and that the alert rules have yet to see.

    Imports, copies, relays and editors' merges and splits never queue one.
    """

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    queued_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Incident {self.incident_id}"


class GroupingLock(models.Model):
    """One row. Whoever changes incidents locks it first, so jobs and editors never overlap."""

    class Meta:
        db_table = "incidents_turn"

    def __str__(self) -> str:
        return "Grouping lock"

    @classmethod
    def acquire(cls) -> None:
        """Held until the caller's transaction ends."""
        cls.objects.select_for_update().get_or_create(pk=1)
