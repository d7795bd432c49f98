"""What reading X needs besides a source: rules, a meter and a schedule of rechecks."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from newsroom.posts.models import Post
from newsroom.sources.models.source import Source


class XRule(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="rules")
    value = models.TextField(_("rule"))  # in X's own syntax
    refusal = models.CharField(max_length=300, blank=True)  # why X would not take it

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.value


class XUsage(models.Model):
    """What X sent on one of the desk's days, and so what it may charge for."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="usage")
    day = models.DateField()
    posts = models.PositiveIntegerField(default=0)
    rechecks = models.PositiveIntegerField(default=0)  # those of `posts` that were read again
    users = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "day"], name="x_usage_by_day")]

    def __str__(self) -> str:
        return f"{self.posts} posts on {self.day}"


class XCheck(models.Model):
    """When to ask X again whether a post still stands."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="x_check")
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Recheck of post {self.post_id}"
