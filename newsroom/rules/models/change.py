from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.jobs.models import QueueItem


class RuleKind(models.TextChoices):
    """Each value is the name of a model."""

    QUERY = "query", _("Queries")
    PHRASE = "phrase", _("Phrases")
    MUTE = "mute", _("Muted authors")


class ChangeAction(models.TextChoices):
    ADDED = "added", _("Added")
    CHANGED = "changed", _("Changed")
    REMOVED = "removed", _("Removed")
    EXPIRED = "expired", _("Expired")


class Change(QueueItem):
    """One act on the rules, such as editing a query or importing a thousand phrases."""

    # Empty for an expiry or a command.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="rule_changes"
    )
    created_at = models.DateTimeField(default=timezone.now)
    subject = models.CharField(max_length=16, choices=RuleKind)
    action = models.CharField(max_length=16, choices=ChangeAction)
    edits = models.JSONField()  # [before, after] for each rule: its fields, or null
    sample = models.JSONField()  # the first few edits, so that the history need not load them all
    count = models.PositiveIntegerField()
    reverts = models.OneToOneField("self", models.PROTECT, null=True, related_name="reverted_by")

    # How far it has been applied to recent posts, going from the newest down: see `rescoring`.
    pending = models.BooleanField(default=True)
    reached_post = models.BigIntegerField(null=True)
    requeued = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(pending=True), name="change_pending")]

    def __str__(self) -> str:
        return f"Change {self.pk}: {self.action} {self.subject}"
