"""An uploaded file. Its bytes are rows too, so the importer and the web share no disk."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.jobs.models import QueueItem
from newsroom.posts.incoming import MAX_NAME_LENGTH
from newsroom.sources.files import Layout
from newsroom.sources.importing import RowOutcome
from newsroom.sources.labels import Labels


class Upload(QueueItem):
    class Stage(models.TextChoices):
        PREVIEW = "preview", _("Not imported yet")
        IMPORTING = "importing", _("Importing")
        DONE = "done", _("Imported")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    name = models.CharField(max_length=MAX_NAME_LENGTH)  # also the source of its posts
    size = models.PositiveBigIntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="uploads")
    language = models.CharField(max_length=16)  # in which its remarks are written
    created_at = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.PREVIEW, db_index=True)
    failure = models.TextField(blank=True)

    # What was chosen in the preview: see `Layout`.
    columns = models.JSONField(default=dict, blank=True)
    no_header = models.BooleanField(default=False)
    lines = models.BooleanField(default=False)
    zone = models.CharField(max_length=64, blank=True)
    labels = models.CharField(max_length=16, choices=Labels, blank=True)

    queued_at = models.DateTimeField(default=timezone.now)  # when its import was asked for
    # Since a batch was last stored.
    crashes = models.PositiveSmallIntegerField(db_column="idle_attempts", null=True, blank=True)

    # Written in the same transaction as each batch of posts.
    batches_done = models.PositiveIntegerField(default=0)
    bytes_read = models.PositiveBigIntegerField(default=0)  # stays 0 for a workbook
    stored = models.PositiveIntegerField(default=0)
    duplicate = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    edited = models.PositiveIntegerField(default=0)
    deleted = models.PositiveIntegerField(default=0)
    verdicts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @property
    def layout(self) -> Layout:
        zone = ZoneInfo(self.zone) if self.zone else None
        return Layout(self.columns, self.no_header, self.lines, zone)

    @property
    def read(self) -> int:
        return self.stored + self.duplicate + self.rejected


class UploadPiece(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"A piece of upload {self.upload_id}"


class UploadRemark(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="remarks", db_index=False)
    where = models.TextField()
    finding = models.CharField(max_length=16, choices=RowOutcome)
    cause = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["upload", "finding", "id"], name="remark_by_finding")]

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"
