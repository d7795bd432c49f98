from datetime import timedelta

from django.db import models
from django.utils import timezone

SUBMISSIONS_KEPT = timedelta(days=1)
BODIES_KEPT = timedelta(minutes=15)  # a body may quote a post that its author then deletes


class Submission(models.Model):
    """A writing request from a page, and the answer that a repeat of it gets."""

    digest = models.CharField(max_length=64, primary_key=True)  # of its user, address, key and data
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.PositiveSmallIntegerField(null=True, blank=True)  # None while its view runs
    headers = models.JSONField(default=dict)
    messages = models.JSONField(default=list)  # the level and text of each
    body = models.BinaryField(null=True, blank=True)

    def __str__(self) -> str:
        return self.digest

    @classmethod
    def drop_old_bodies(cls) -> None:
        old = cls.objects.filter(created_at__lt=timezone.now() - BODIES_KEPT)
        old.filter(body__isnull=False).update(body=None)


class TopicRevision(models.Model):
    """Gets another random `revision` whenever its topic is announced: see `web.pushing`."""

    topic = models.CharField(max_length=32, primary_key=True)
    revision = models.BigIntegerField()

    def __str__(self) -> str:
        return self.topic
