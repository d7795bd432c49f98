from django.db import models


class Pulse(models.Model):
    """When one of the desk's processes was last alive on a host."""

    part = models.CharField(max_length=32)
    host = models.CharField(max_length=255)
    seen_at = models.DateTimeField()
    stopped = models.BooleanField(default=False)  # on purpose, so nobody need be told
    free_bytes = models.BigIntegerField()  # in its data folder

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part", "host"], name="one_pulse")]

    def __str__(self) -> str:
        return f"{self.part} on {self.host}"


class Retention(models.Model):
    """One row: how far retention has come."""

    reached_post = models.BigIntegerField(default=0)
    removed = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.removed} posts removed, up to post {self.reached_post}"

    @classmethod
    def take(cls) -> "Retention":
        """Held until the caller's transaction ends."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]
