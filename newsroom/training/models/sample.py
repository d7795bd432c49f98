from django.db import models
from django.utils import timezone

from newsroom.posts.models import Post


class SampledPost(models.Model):
    """A post that is kept for training after its time: see `sampling`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="sampled")
    priority = models.FloatField(db_index=True)  # the lowest makes way

    def __str__(self) -> str:
        return f"Sampled post {self.post_id}"


class Pick(models.Model):
    """A post that the teach queue has offered."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    # Which of `missed.BANDS` it was drawn from at random. None if it was chosen.
    band = models.PositiveSmallIntegerField(null=True, blank=True)
    model_name = models.CharField(max_length=100)  # the active one at the time
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Pick of post {self.post_id}"
