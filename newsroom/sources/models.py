"""Live sources, rechecks, X's rules and usage, and uploaded files."""

from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.db.bulk import in_values
from newsroom.db.encrypted import EncryptedField
from newsroom.formats.messages import in_active_language
from newsroom.jobs.clock import is_recent
from newsroom.jobs.models import Leased, QueueItem
from newsroom.posts.incoming import FEED_NETWORKS, MAX_NAME_LENGTH, NEWS_FEED, OFFICIAL_FEED
from newsroom.posts.models import Annotation, Post
from newsroom.posts.storing import posts_seen_live
from newsroom.sources.files import Layout
from newsroom.sources.importing import RowOutcome
from newsroom.sources.labels import Labels

SILENT_AFTER = timedelta(minutes=2)
DEFAULT_DAILY_CAP = 5_000
X_MONTHLY_LIMIT = 3_000_000


class SourceKind(models.TextChoices):
    BLUESKY = "bluesky", "Bluesky"
    MASTODON = "mastodon", "Mastodon"
    MISSKEY = "misskey", "Misskey"
    X_STREAM = "x-stream", _("X filtered stream")
    X_SEARCH = "x-search", _("X recent search")
    JMA = "jma", _("Japan Meteorological Agency")
    OFFICIAL_FEED = OFFICIAL_FEED, _("Official feed")
    NEWS_FEED = NEWS_FEED, _("News feed")


# The others give the official word, and no eyewitness.
SOCIAL_KINDS = [kind for kind in SourceKind if kind not in (SourceKind.JMA, *FEED_NETWORKS)]


class SourceState(models.TextChoices):
    CONNECTING = "connecting", pgettext_lazy("source", "Connecting")
    READING = "reading", pgettext_lazy("source", "Reading")
    RETRYING = "retrying", pgettext_lazy("source", "Waiting to reconnect")
    STOPPED = "stopped", pgettext_lazy("source", "Stopped")  # until someone changes something
    CAPPED = "capped", pgettext_lazy("source", "Daily cap reached")


class SourceProblem(models.TextChoices):
    UNREACHABLE = "unreachable", _("The service could not be reached.")
    DROPPED = "dropped", _("The connection was dropped.")
    STALLED = "stalled", _("The service stopped sending.")
    RATE_LIMITED = "rate_limited", _("The service asked us to slow down.")
    SERVER_ERROR = "server_error", _("The service has a fault of its own.")
    REFUSED = "refused", _("The service refused access. Check the token and what it may read.")
    UNPAID = "unpaid", _("The account has run out of credit.")
    REJECTED = "rejected", _("The service did not accept the request.")
    WRONG_ADDRESS = "wrong_address", _("What answered is not this service. Check the address.")
    IN_USE = "in_use", _("Another program is reading this account’s stream, and X allows only one.")
    NO_RULES = "no_rules", _("There are no rules that X accepts, so there is nothing to read.")
    UNREADABLE = "unreadable", _("A message could not be read and was skipped.")
    GAP = "gap", _("The service does not go back far enough, so some posts were missed.")
    BEHIND = "behind", _("The posts that were missed could not be fetched yet. It keeps trying.")
    FEED_DISABLED = "feed_disabled", _("This server has switched off the timeline. Use another.")
    USAGE_CAPPED = "usage_capped", _("The account has reached X’s monthly cap.")
    NO_PROFILES = "no_profiles", _("Authors could not be looked up. Their posts still arrive.")
    PRIVATE = "private", _("The address leads to a private network, which only an admin can allow.")
    INTERNAL = "internal", _("Hinomi could not store what it read. The log has the cause.")


class Source(Leased):
    """A service that the desk reads live. Never register it with the admin: it holds a token."""

    kind = models.CharField(max_length=16, choices=SourceKind)
    name = models.CharField(_("name"), max_length=100, unique=True)  # `Post.source` of its posts
    address = models.CharField(_("address"), max_length=500)
    token = EncryptedField(_("token"), max_length=1_000, blank=True)
    federated = models.BooleanField(_("include other servers’ posts"), default=False)
    japanese_only = models.BooleanField(_("keep only Japanese posts"), default=True)
    enabled = models.BooleanField(default=False)
    changed_at = models.DateTimeField(default=timezone.now)  # a change restarts the reader

    # Feeds only.
    allow_private = models.BooleanField(_("allow a private network"), default=False)

    # X only.
    daily_cap = models.PositiveIntegerField(
        _("daily cap"),
        null=True,
        blank=True,
        default=DEFAULT_DAILY_CAP,
        validators=[MinValueValidator(10), MaxValueValidator(X_MONTHLY_LIMIT)],
    )
    cap_lifted_until = models.DateTimeField(null=True, blank=True)
    rule_tag = models.CharField(max_length=40, blank=True)  # marks our rules on the account

    # Written by its reader.
    lease = models.CharField(db_column="holder", max_length=32, blank=True)
    leased_until = models.DateTimeField(db_column="held_until", null=True, blank=True)
    cursor = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=16, choices=SourceState, default=SourceState.CONNECTING)
    retry_at = models.DateTimeField(null=True, blank=True)
    problem = models.CharField(max_length=16, choices=SourceProblem, blank=True)  # the last one
    problem_detail = models.CharField(max_length=300, blank=True)
    problem_at = models.DateTimeField(null=True, blank=True)
    heard_at = models.DateTimeField(null=True, blank=True)  # the last message of any kind
    last_post_at = models.DateTimeField(null=True, blank=True)
    per_minute = models.PositiveIntegerField(default=0)  # posts kept in the last minute

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_x(self) -> bool:
        return self.kind in (SourceKind.X_STREAM, SourceKind.X_SEARCH)

    @property
    def is_feed(self) -> bool:
        return self.kind in FEED_NETWORKS

    @property
    def has_run(self) -> bool:
        return bool(self.heard_at or self.problem_at or self.lease)

    @property
    def is_silent(self) -> bool:
        """Switched on, yet not delivering. A quick reconnection does not count."""
        recent = any(is_recent(time, SILENT_AFTER) for time in (self.changed_at, self.heard_at))
        halted = self.state in (SourceState.STOPPED, SourceState.CAPPED)
        return self.enabled and (halted or not recent)


class XRule(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="rules")
    value = models.TextField(_("rule"))  # in X's own syntax
    refusal = models.CharField(max_length=300, blank=True)  # why X rejected it

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.value


class XUsage(models.Model):
    """What X billed on one of the desk's days."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="usage")
    day = models.DateField()
    posts = models.PositiveIntegerField(default=0)
    rechecks = models.PositiveIntegerField(default=0)  # those of `posts` that were read again
    users = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "day"], name="x_usage_by_day")]

    def __str__(self) -> str:
        return f"{self.posts} posts on {self.day}"


class XBilled(models.Model):
    """A post or a user that X has billed on a UTC day, and will not bill again that day."""

    key = models.BigIntegerField(unique=True)  # a hash of the token, the day and the id
    day = models.DateField(db_index=True)

    def __str__(self) -> str:
        return f"Billed on {self.day}"


class Recheck(models.Model):
    """When a post's service was last asked whether it is deleted or edited, and when it is next."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="recheck")
    checked_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Recheck of post {self.post_id}"


class Upload(QueueItem):
    """A file sent through the browser or given to `ingest`, and the progress of its import."""

    class Stage(models.TextChoices):
        PREVIEW = "preview", _("Not imported yet")
        IMPORTING = "importing", _("Importing")
        DONE = "done", _("Imported")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")
        UNDOING = "undoing", pgettext_lazy("import", "Being undone")
        UNDONE = "undone", pgettext_lazy("import", "Undone")

    BUSY = (Stage.IMPORTING, Stage.UNDOING)
    UNDOABLE = (Stage.DONE, Stage.STOPPED, Stage.FAILED)

    name = models.CharField(max_length=MAX_NAME_LENGTH)  # also the source of its posts
    size = models.PositiveBigIntegerField()
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="uploads"
    )  # none for the command
    created_at = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.PREVIEW, db_index=True)
    failures = models.JSONField(default=dict, blank=True)  # the cause, by language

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

    # Of its posts, when it was undone.
    removed = models.PositiveIntegerField(default=0)
    kept = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @property
    def layout(self) -> Layout:
        zone = ZoneInfo(self.zone) if self.zone else None
        return Layout(self.columns, self.no_header, self.lines, zone)

    @property
    def read(self) -> int:
        return self.stored + self.duplicate + self.rejected

    @property
    def failure(self) -> str:
        return in_active_language(self.failures)

    @property
    def is_busy(self) -> bool:
        return self.stage in self.BUSY

    @property
    def can_be_undone(self) -> bool:
        has_left_something = self.imported_posts.exists() or self.imported_verdicts.exists()
        return self.stage in self.UNDOABLE and has_left_something


class UploadPiece(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"A piece of upload {self.upload_id}"


class UploadRemark(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="remarks", db_index=False)
    finding = models.CharField(max_length=16, choices=RowOutcome)
    translations = models.JSONField(default=dict)  # of `where` and `cause`, each by language

    class Meta:
        indexes = [models.Index(fields=["upload", "finding", "id"], name="remark_by_finding")]

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"

    @property
    def where(self) -> str:
        return in_active_language(self.translations["where"])

    @property
    def cause(self) -> str:
        return in_active_language(self.translations["cause"])


class ImportedPost(models.Model):
    """A post that only this import has brought, and that undoing it removes."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="imported_posts")

    def __str__(self) -> str:
        return f"Post {self.post_id} of upload {self.upload_id}"


class ImportedVerdict(models.Model):
    verdict = models.OneToOneField(
        Annotation, models.CASCADE, primary_key=True, related_name="imported"
    )
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="imported_verdicts")

    def __str__(self) -> str:
        return f"Verdict {self.verdict_id} of upload {self.upload_id}"


@receiver(posts_seen_live)
def _keep_live_posts(post_ids: list[int], **_: Any) -> None:
    ImportedPost.objects.filter(in_values("post", post_ids)).delete()
