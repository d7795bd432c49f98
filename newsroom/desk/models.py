"""Board columns, and which post each editor has open."""

from django.conf import settings
from django.db import models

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
