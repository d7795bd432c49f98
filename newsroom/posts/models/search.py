from django.db import models

from newsroom.posts.models.post import Post


class SearchEntry(models.Model):
    """A post's folded text. The database keeps the search index in step with these rows."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="search_entry")
    terms = models.TextField()

    def __str__(self) -> str:
        return f"Search entry of post {self.post_id}"
