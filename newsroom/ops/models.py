from django.db import models


class Retention(models.Model):
    """One row: how far retention has come."""

    reached_post = models.BigIntegerField(default=0)
    removed = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.removed} posts removed, up to post {self.reached_post}"

    @classmethod
    def lock(cls) -> "Retention":
        """Held until the caller's transaction ends."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]
