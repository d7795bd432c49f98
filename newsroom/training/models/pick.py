from django.db import models
from django.utils import timezone

from newsroom.posts.models import Post


class Pick(models.Model):
    """A post that the teach queue has offered."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    # Which of `missed.BANDS` it was drawn from at random. None if it was chosen.
    band = models.PositiveSmallIntegerField(null=True, blank=True)
    model_name = models.CharField(max_length=100)  # the active one at the time
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Pick of post {self.post_id}"
