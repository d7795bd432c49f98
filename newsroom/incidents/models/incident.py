from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.areas import prefectures_in
from newsroom.incidents.choices import SUBJECTS
from newsroom.posts.choices import CATEGORIES, display_method
from newsroom.posts.models import Post

MAX_NOTE_LENGTH = 2_000


class Status(models.TextChoices):
    NEW = "new", pgettext_lazy("incident", "New")
    CHECKING = "checking", pgettext_lazy("incident", "Checking")
    CONFIRMED = "confirmed", pgettext_lazy("incident", "Confirmed")
    REPORTED = "reported", pgettext_lazy("incident", "Reported")
    DISMISSED = "dismissed", pgettext_lazy("incident", "Dismissed")


class IncidentQuerySet(models.QuerySet["Incident"]):
    def listed(self) -> Self:
        """Not merged away, and with something to show: a report, or an editor's work."""
        return self.filter(Q(posts__gt=0) | Q(handled=True), merged_into__isnull=True)

    def open(self) -> Self:
        return self.listed().exclude(status__in=[Status.REPORTED, Status.DISMISSED])


class Incident(models.Model):
    # What editors decided. The grouping only ever brings a dismissed incident back.
    status = models.CharField(max_length=16, choices=Status, default=Status.NEW)
    title = models.CharField(_("headline"), max_length=120, blank=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="incidents"
    )
    handled = models.BooleanField(default=False)  # an editor has acted on it
    pinned = models.BooleanField(default=False)  # an editor has set its place
    returns_at = models.PositiveIntegerField(default=0)  # witnesses that end its dismissal
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="absorbed", db_index=False
    )

    # What and where.
    category = models.CharField(max_length=16, choices=CATEGORIES)
    subject = models.CharField(max_length=16, choices=SUBJECTS, blank=True)
    place = models.CharField(max_length=200, blank=True)
    area = models.BigIntegerField(default=0)  # its prefectures, a bit each; 0 is unknown
    lat = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)
    profile = models.JSONField(default=dict)  # `Profile.to_json`: what new posts are matched with

    # The tally of its reports.
    best_post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    posts = models.PositiveIntegerField(default=0)  # without copies and denials
    witnesses = models.PositiveIntegerField(default=0)
    recent_witnesses = models.PositiveIntegerField(default=0)  # in the 15 minutes to the latest
    with_pictures = models.PositiveIntegerField(default=0)  # witnesses
    copies = models.PositiveIntegerField(default=0)
    news_relays = models.PositiveIntegerField(default=0)
    official_relays = models.PositiveIntegerField(default=0)
    denials = models.PositiveIntegerField(default=0)
    false_posts = models.PositiveIntegerField(default=0)
    life_at_risk = models.BooleanField(default=False)
    score = models.FloatField(default=0)  # of its strongest witness
    rank = models.FloatField(default=0)
    first_at = models.DateTimeField(default=timezone.now)  # as its posts are dated
    last_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now)  # last received a post or an action

    # A new record in live witnesses queues an `AlertCheck`.
    live_witnesses = models.PositiveIntegerField(default=0)
    most_live_witnesses = models.PositiveIntegerField(default=0)

    objects = IncidentQuerySet.as_manager()

    get_category_display = display_method("category", CATEGORIES)
    get_subject_display = display_method("subject", SUBJECTS)
    get_status_display = display_method("status", dict(Status.choices))

    class Meta:
        indexes = [
            models.Index(fields=["-rank", "-id"], name="incident_ranked"),
            models.Index(fields=["active_at"], name="incident_active"),
            models.Index(fields=["last_at"], name="incident_last"),
            # Partial, or SQLite would find the unmerged ones by it, which is nearly all of them.
            models.Index(
                fields=["merged_into"],
                condition=Q(merged_into__isnull=False),
                name="incident_merged",
            ),
            models.Index(fields=["status"], condition=Q(handled=True), name="incident_handled"),
        ]

    def __str__(self) -> str:
        return self.headline

    def get_absolute_url(self) -> str:
        return reverse("incidents:incident", args=[self.pk])

    @property
    def headline(self) -> str:
        what = self.get_subject_display() or self.get_category_display()
        where = self.place or gettext("place unknown")
        return self.title or gettext("%(what)s, %(where)s") % {"what": what, "where": where}

    @property
    def prefectures(self) -> list[str]:
        return prefectures_in(self.area)


class Event(models.TextChoices):
    NOTE = "note", _("Note")
    STATUS = "status", _("Status set")
    ASSIGNED = "assigned", _("Assigned")
    RENAMED = "renamed", _("Headline changed")
    PINNED = "pinned", _("Place corrected")
    MERGED = "merged", _("Merged in")
    SPLIT = "split", _("Split")
    RETURNED = "returned", _("Came back because it grew")


class Note(models.Model):
    """A line in an incident's log: an editor's note, or something that was done to it."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="notes")
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    event = models.CharField(max_length=16, choices=Event, default=Event.NOTE)
    text = models.TextField(_("note"), max_length=MAX_NOTE_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(Status(self.text).label) if self.event == Event.STATUS else self.text


class Region(models.Model):
    """One row: the prefectures that a regional desk covers."""

    area = models.BigIntegerField(default=0)  # a bit each; 0 for a national desk

    def __str__(self) -> str:
        return "、".join(prefectures_in(self.area))
