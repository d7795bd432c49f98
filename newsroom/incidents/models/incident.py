"""Incidents, the disasters that gather them, and the desk's region."""

from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import get_language, gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from classifier.labels import Harm
from classifier.signals.places.areas import prefectures_in, region_name
from newsroom.db.prepared import FromNow
from newsroom.incidents.choices import DISASTERS, SUBJECTS
from newsroom.posts.choices import (
    CATEGORIES,
    DAMAGES,
    HARMS,
    IMPORTANCES,
    damage_tags,
    display_method,
)
from newsroom.posts.models import Post

DISASTER_QUIET = timedelta(hours=24)  # with no bulletin and no surge of posts, and it is over
KIND, PLACE = ("category", "subject"), ("place", "area", "lat", "lon")  # an incident's fields
HEADLINE_FIELDS = (  # all that `headline` reads
    *("title", "official", "pinned", "harm", "false_posts", "best_post", "status", "place"),
    *KIND,
)


class Status(models.TextChoices):
    NEW = "new", pgettext_lazy("incident", "New")
    CHECKING = "checking", pgettext_lazy("incident", "Checking")
    CONFIRMED = "confirmed", pgettext_lazy("incident", "Confirmed")
    REPORTED = "reported", pgettext_lazy("incident", "Reported")
    DISMISSED = "dismissed", pgettext_lazy("incident", "Dismissed")


CONFIRMED = (Status.CONFIRMED, Status.REPORTED)


class FollowUp(models.TextChoices):
    """Why a story has come back, the gravest first."""

    HARM = "harm", _("New harm")
    IMPORTANCE = "importance", _("More important now")
    URGENT = "urgent", _("New urgent post")
    DAMAGE = "damage", _("New damage")
    FOOTAGE = "footage", _("New footage")


class Precision(models.TextChoices):
    """Of a corrected place's point, the roughest first."""

    PREFECTURE = "prefecture", _("point shows only the prefecture")
    MUNICIPALITY = "municipality", _("point shows only the municipality")
    NEARBY = "nearby", _("point is approximate")
    EXACT = "exact", _("point set by an editor")


def in_queue(prefix: str = "") -> Q:
    """Incidents that wait for an editor. `prefix` leads to one from another model."""

    def where(**lookups: object) -> Q:
        return Q(**{prefix + name: value for name, value in lookups.items()})

    untaken = where(status=Status.NEW, assignee__isnull=True, snoozed_until__isnull=True)
    return untaken | where(follow_up__gt="") | where(snoozed_until__lte=FromNow())


class IncidentQuerySet(models.QuerySet["Incident"]):
    def listed(self) -> Self:
        """Not merged away, and with something to show: a report, a bulletin or an editor's work."""
        shows = Q(posts__gt=0) | Q(handled=True) | Q(official__isnull=False)
        return self.filter(shows, merged_into__isnull=True)

    def open(self) -> Self:
        closed = Q(status__in=[Status.REPORTED, Status.DISMISSED])
        return self.listed().filter(~closed | in_queue())

    def queued(self) -> Self:
        return self.listed().filter(in_queue())

    def snoozed(self) -> Self:
        return self.listed().filter(snoozed_until__gt=timezone.now())

    def follow_ups(self) -> Self:
        return self.listed().filter(follow_up__gt="")


class Incident(models.Model):
    # What editors decided. Grouping changes none of it, except to bring an incident back.
    status = models.CharField(max_length=16, choices=Status, default=Status.NEW)
    title = models.CharField(_("headline"), max_length=120, blank=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="incidents"
    )
    handled = models.BooleanField(default=False)  # an editor has acted on it
    pinned = models.BooleanField(default=False)  # an editor has set its place
    precision = models.CharField(max_length=16, choices=Precision, blank=True)  # of that place
    place_confirmed = models.BooleanField(default=False)  # it had a place when it was confirmed
    snoozed_until = models.DateTimeField(null=True, blank=True)
    reported_at = models.DateTimeField(null=True, blank=True)
    follow_up = models.CharField(max_length=16, choices=FollowUp, blank=True)  # until it is seen
    follow_up_at = models.DateTimeField(null=True, blank=True)  # of the latest one
    apart_from = models.JSONField(default=list, blank=True)  # ids of incidents that it is not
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
    # Where its witnesses' profiles and earlier posts point, while no post names a place.
    likely_place = models.CharField(max_length=200, blank=True)
    official = models.JSONField(null=True, blank=True)  # `OfficialFacts`, if a bulletin names it
    settled_place = models.JSONField(null=True, blank=True)  # `PlaceColumns`, by a warning there
    profile = models.JSONField(default=dict)  # `Profile.to_json`: what new posts are matched with
    disaster = models.ForeignKey(
        "Disaster", models.SET_NULL, null=True, blank=True, related_name="incidents", db_index=False
    )

    # The tally of its reports.
    counts = models.JSONField(default=dict, blank=True)  # `tally.count` of them; the rest follows
    best_post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    posts = models.PositiveIntegerField(default=0)  # without copies, parrots and denials
    witnesses = models.PositiveIntegerField(default=0)
    with_pictures = models.PositiveIntegerField(default=0)  # witnesses
    copies = models.PositiveIntegerField(default=0)
    parrots = models.PositiveIntegerField(default=0)
    relays = models.PositiveIntegerField(default=0)  # by accounts that are not marked
    news_relays = models.PositiveIntegerField(default=0)
    official_relays = models.PositiveIntegerField(default=0)
    denials = models.PositiveIntegerField(default=0)
    false_posts = models.PositiveIntegerField(default=0)
    doubted = models.BooleanField(default=False)  # as many deny it, or were false, as saw it
    importance = models.CharField(max_length=16, choices=IMPORTANCES, blank=True)
    harm = models.CharField(max_length=16, choices=HARMS, blank=True)
    damage = models.IntegerField(default=0)  # a bit for each tag
    life_at_risk = models.BooleanField(default=False)
    score = models.FloatField(default=0)  # of its strongest witness
    rank = models.FloatField(default=0)
    first_at = models.DateTimeField(default=timezone.now)  # as its posts are dated
    last_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now)  # its last post or action
    grew_at = models.DateTimeField(default=timezone.now)  # when it last received a post

    objects = IncidentQuerySet.as_manager()

    get_category_display = display_method("category", CATEGORIES)
    get_subject_display = display_method("subject", SUBJECTS)
    get_importance_display = display_method("importance", IMPORTANCES)
    get_harm_display = display_method("harm", HARMS)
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
            models.Index(
                fields=["disaster"], condition=Q(disaster__isnull=False), name="incident_disaster"
            ),
            models.Index(fields=["status"], condition=Q(handled=True), name="incident_handled"),
        ]

    def __str__(self) -> str:
        return self.headline

    def get_absolute_url(self) -> str:
        return reverse("incidents:incident", args=[self.pk])

    @property
    def headline(self) -> str:
        if self.title:
            return self.title
        if self.official and not self.pinned:
            names = self.official["names"]
            name = names.get(get_language()) or names["en"]
            return f"{name}: {self.get_harm_display().lower()}" if self.harm else name
        if self.false_posts and not self.best_post_id and not self.is_confirmed:
            return gettext("Found false")
        parts = {
            "what": self.get_subject_display() or self.get_category_display(),
            "where": self.place or gettext("place unknown"),
        }
        if self.harm == Harm.IN_DANGER:
            return gettext("%(what)s, %(where)s: someone in danger") % parts
        if self.harm == Harm.HURT:
            return gettext("%(what)s, %(where)s: someone hurt") % parts
        return gettext("%(what)s, %(where)s") % parts

    @property
    def prefectures(self) -> list[str]:
        return prefectures_in(self.area)

    @property
    def credit(self) -> str:
        """For wherever its headline goes without the bulletin that gave it."""
        is_jmas = self.official and not self.official.get("invented")
        return gettext("Source: Japan Meteorological Agency") if is_jmas else ""

    @property
    def damage_tags(self) -> list[str]:
        return damage_tags(self.damage)

    @property
    def damage_names(self) -> list[str]:
        return [str(DAMAGES[tag]) for tag in self.damage_tags]

    @property
    def is_confirmed(self) -> bool:
        return self.status in CONFIRMED

    @property
    def is_snoozed(self) -> bool:
        return bool(self.snoozed_until and self.snoozed_until > timezone.now())

    @property
    def is_queued(self) -> bool:
        """As `in_queue`."""
        if self.snoozed_until:
            return not self.is_snoozed
        return bool(self.follow_up) or (self.status == Status.NEW and not self.assignee_id)

    @property
    def decided_fields(self) -> tuple[str, ...]:
        """Those that an editor has confirmed or set, which posts no longer change."""
        return KIND * self.is_confirmed + PLACE * (self.pinned or self.place_confirmed)


class DisasterQuerySet(models.QuerySet["Disaster"]):
    def listed(self) -> Self:
        return self.filter(withdrawn=False).order_by("-started_at", "-id")

    def open(self) -> Self:
        return self.listed().filter(last_at__gte=timezone.now() - DISASTER_QUIET)


class Disaster(models.Model):
    """One great event, with local incidents under it."""

    name = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=16, choices=CATEGORIES)
    area = models.BigIntegerField(default=0)  # its prefectures, a bit each
    lat = models.FloatField(null=True, blank=True)  # of an epicentre
    lon = models.FloatField(null=True, blank=True)
    started_at = models.DateTimeField()
    last_at = models.DateTimeField()  # of its latest bulletin, or surge of posts
    official = models.BooleanField(default=False)  # a bulletin has announced it
    withdrawn = models.BooleanField(default=False)
    # The earthquake itself, which ranks above all that it caused.
    main_incident = models.ForeignKey(
        Incident, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    objects = DisasterQuerySet.as_manager()

    def __str__(self) -> str:
        return self.headline

    def get_absolute_url(self) -> str:
        return reverse("incidents:disaster", args=[self.pk])

    @property
    def headline(self) -> str:
        parts = {
            "what": DISASTERS.get(self.category) or CATEGORIES[self.category],
            "where": region_name(self.prefectures) or gettext("place unknown"),
        }
        return self.name or gettext("%(what)s, %(where)s") % parts

    @property
    def prefectures(self) -> list[str]:
        return prefectures_in(self.area)


class Region(models.Model):
    """One row: the prefectures that a regional desk covers."""

    area = models.BigIntegerField(default=0)  # a bit each; 0 for a national desk

    def __str__(self) -> str:
        return "、".join(prefectures_in(self.area))
