"""Board columns, which post each editor has open, and which stories each has seen."""

from django.conf import settings
from django.db import models

from newsroom.incidents.models import Incident
from newsroom.posts.models import Post


class Column(models.Model):
    """A live list on one editor's board."""

    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="columns")
    name = models.CharField(max_length=60)
    filters = models.TextField(blank=True)  # a query string that `SelectionForm` reads
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.name


class Presence(models.Model):
    """The post that an editor has open."""

    editor = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Editor {self.editor_id} has post {self.post_id} open"


class Look(models.Model):
    """What an incident held when an editor last had it open."""

    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+", db_index=False)
    posts = models.PositiveIntegerField()  # as `Incident.posts`
    last_post_id = models.BigIntegerField()  # the highest that was shown

    class Meta:
        constraints = [models.UniqueConstraint(fields=["incident", "editor"], name="one_look")]

    def __str__(self) -> str:
        return f"Editor {self.editor_id} at incident {self.incident_id}"
