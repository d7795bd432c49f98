"""The work that waits for the grouping and the alert rules, and the grouping's lock."""

from django.db import models
from django.utils import timezone

from newsroom.incidents.models.incident import Incident
from newsroom.jobs.models import QueueItem
from newsroom.posts.models import Post
from newsroom.web.pushing import Topic, announce


class Ungrouped(QueueItem):
    """A post that the grouping has yet to look at, or must look at again."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    queued_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Post {self.post_id}"


class AlertCheck(QueueItem):
    """An incident that has live posts, and whose change the alert rules have yet to see."""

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
        """Held until the caller's transaction ends, and then open pages look again."""
        cls.objects.select_for_update().get_or_create(pk=1)
        announce(Topic.INCIDENTS)
