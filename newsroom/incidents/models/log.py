"""An incident's log."""

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.incidents.models.incident import FollowUp, Incident, Status

MAX_NOTE_LENGTH = 2_000


class Event(models.TextChoices):
    NOTE = "note", _("Note")
    STATUS = "status", _("Status set")
    TAKEN = "taken", pgettext_lazy("incident log", "Taken")
    SNOOZED = "snoozed", pgettext_lazy("incident log", "Snoozed")
    SENT = "sent", pgettext_lazy("incident log", "Sent")
    ASSIGNED = "assigned", _("Assigned")
    RENAMED = "renamed", _("Headline changed")
    PINNED = "pinned", _("Place corrected")
    MERGED = "merged", _("Merged in")
    SPLIT = "split", _("Split")
    APART = "apart", _("Not the same incident")
    RETURNED = "returned", _("Came back because it grew")
    FOLLOW_UP = "follow_up", _("Follow-up")
    SEEN = "seen", _("Follow-up dismissed")
    UNDONE = "undone", pgettext_lazy("incident log", "Undone")


# The events whose text is a name from these choices.
_NAMED_BY: dict[str, type[models.TextChoices]] = {
    Event.STATUS: Status,
    Event.FOLLOW_UP: FollowUp,
    Event.UNDONE: Event,
}


class Note(models.Model):
    """A line in an incident's log: an editor's note, or something that was done to it."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="notes")
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    event = models.CharField(max_length=16, choices=Event, default=Event.NOTE)
    text = models.TextField(_("note"), max_length=MAX_NOTE_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # For an undo: the old and new value of each field that it set, and what a merge moved.
    changes = models.JSONField(default=dict, blank=True, encoder=DjangoJSONEncoder)
    merged = models.JSONField(default=dict, blank=True)
    undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        choices = _NAMED_BY.get(self.event)
        return str(choices(self.text).label) if choices else self.text

    @property
    def can_be_undone(self) -> bool:
        return bool(self.changes) and not self.undone and self.event != Event.UNDONE
