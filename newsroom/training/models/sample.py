from django.db import models

from newsroom.posts.models import Post


class SampledPost(models.Model):
    """A post that is kept for training after its time: see `sampling`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="sampled")
    priority = models.FloatField(db_index=True)  # the lowest makes way

    def __str__(self) -> str:
        return f"Sampled post {self.post_id}"
