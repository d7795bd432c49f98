"""JMA's events, the bulletins about each, and the areas that they name."""

import unicodedata
from datetime import timedelta
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.areas import area_of
from newsroom.incidents.models import Disaster, Incident

MAX_KEY_LENGTH = 200
# JMA's feeds go back about a week, and a file that is still listed must be known.
BULLETINS_KEPT = timedelta(days=30)


class EventKind(models.TextChoices):
    QUAKE = "quake", pgettext_lazy("JMA", "Earthquake")  # with its tsunami
    ERUPTION = "eruption", pgettext_lazy("JMA", "Eruption")
    WARNING = "warning", pgettext_lazy("JMA", "Weather warning")
    FLOOD = "flood", pgettext_lazy("JMA", "River flood")
    RAIN = "rain", pgettext_lazy("JMA", "Extreme rain or snow")
    TORNADO = "tornado", pgettext_lazy("JMA", "Tornado")


# These happen, and have an incident. The others are warnings of what may happen.
OCCURRENCES = (EventKind.QUAKE, EventKind.ERUPTION)


class Intensity(models.IntegerChoices):
    """JMA's seismic intensity scale, numbered so that its steps compare."""

    ONE = 1, "1"
    TWO = 2, "2"
    THREE = 3, "3"
    FOUR = 4, "4"
    FIVE_LOWER = 5, _("5-lower")
    FIVE_UPPER = 6, _("5-upper")
    SIX_LOWER = 7, _("6-lower")
    SIX_UPPER = 8, _("6-upper")
    SEVEN = 9, "7"


class Level(models.IntegerChoices):
    """Japan's alert levels. A tsunami advisory counts as 3, a warning 4 and a major one 5."""

    WARNING = 3
    DANGER = 4
    EMERGENCY = 5


_TSUNAMI_NAMES: dict[int, Any] = {
    Level.WARNING: _("tsunami advisory"),
    Level.DANGER: _("tsunami warning"),
    Level.EMERGENCY: _("major tsunami warning"),
}


class OfficialEvent(models.Model):
    """One quake or eruption, or one kind of warning for one region, as its bulletins leave it."""

    kind = models.CharField(max_length=16, choices=EventKind)
    invented = models.BooleanField(default=False)  # by the demo
    cancelled = models.BooleanField(default=False)
    occurred_at = models.DateTimeField(db_index=True)
    place = models.TextField(blank=True)  # the epicentre or the volcano
    lat = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)
    depth_km = models.IntegerField(null=True, blank=True)
    magnitude = models.TextField(blank=True)  # as JMA words it, since it may be no number
    intensity = models.PositiveSmallIntegerField(choices=Intensity, null=True, blank=True)
    level = models.PositiveSmallIntegerField(choices=Level, null=True, blank=True)
    # Of its warnings, those since lifted included, but not those corrected or cancelled.
    highest_level = models.PositiveSmallIntegerField(default=0)
    area = models.BigIntegerField(default=0)  # the prefectures that it names, a bit each

    incident = models.ForeignKey(
        Incident, models.SET_NULL, null=True, blank=True, related_name="official_events"
    )
    disaster = models.ForeignKey(
        Disaster, models.SET_NULL, null=True, blank=True, related_name="official_events"
    )
    alerted = models.JSONField(default=dict)  # as its last alert had it: see `alerting`

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("official:event", args=[self.pk])

    @property
    def name(self) -> str:
        """Of a quake or an eruption, in the active language."""
        intensity = gettext("intensity %s") % self.get_intensity_display() if self.intensity else ""
        tsunami = _TSUNAMI_NAMES.get(self.level or 0, "") if self.kind == EventKind.QUAKE else ""
        magnitude = unicodedata.normalize("NFKC", self.magnitude)
        magnitude = magnitude if magnitude[1:2].isdigit() else ""  # not Ｍ不明
        parts = (self.get_kind_display(), self.place, intensity, magnitude, tsunami)
        name = pgettext("between the parts of a name", ", ").join(
            str(part) for part in parts if part
        )
        return gettext("%s (invented)") % name if self.invented else name

    @property
    def is_occurrence(self) -> bool:
        return self.kind in OCCURRENCES

    @property
    def is_great(self) -> bool:
        """A quake with 5-lower or more, or that has had a tsunami warning."""
        return self.kind == EventKind.QUAKE and (
            (self.intensity or 0) >= Intensity.FIVE_LOWER or self.highest_level >= Level.DANGER
        )

    def standing_bulletins(self) -> "models.QuerySet[Bulletin]":
        """The latest of each code, unless that is a cancellation."""
        return self.bulletins.filter(current=True).exclude(info_type=InfoType.CANCELLATION)

    def shaken_areas(self) -> "models.QuerySet[Area]":
        """By municipality, or by region until JMA has listed those."""
        areas = Area.objects.filter(bulletin__event=self, intensity__isnull=False)
        towns = areas.exclude(municipality="")
        return towns if towns.exists() else areas

    def warned_areas(self) -> "models.QuerySet[Area]":
        return Area.objects.filter(bulletin__event=self, level__isnull=False)

    def shaken_area(self, least: int) -> int:
        areas = self.shaken_areas().filter(intensity__gte=least)
        return area_of(areas.values_list("prefecture", flat=True))

    def warned_area(self, least: int) -> int:
        areas = self.warned_areas().filter(level__gte=least)
        return area_of(areas.values_list("prefecture", flat=True))


class InfoType(models.TextChoices):
    ISSUED = "issued", pgettext_lazy("JMA", "Issued")
    CORRECTION = "correction", pgettext_lazy("JMA", "Correction")
    CANCELLATION = "cancellation", pgettext_lazy("JMA", "Cancellation")


class Bulletin(models.Model):
    """One file. A drill, a test or an unreadable file keeps only its name, and has no event."""

    file = models.CharField(max_length=MAX_KEY_LENGTH, unique=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)
    event = models.ForeignKey(
        OfficialEvent, models.CASCADE, null=True, blank=True, related_name="bulletins"
    )
    event_key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True, db_index=True)
    code = models.CharField(max_length=6, blank=True)  # VXSE53
    info_type = models.CharField(max_length=16, choices=InfoType, blank=True)
    current = models.BooleanField(default=False)  # its event's latest of this code
    issued_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(default=timezone.now, db_index=True)  # of its warnings
    level = models.PositiveSmallIntegerField(default=0)  # the highest of its warnings
    facts = models.JSONField(default=dict)  # what it says of the event's `place` to `magnitude`
    occurred_at = models.DateTimeField(null=True, blank=True)

    # JMA's words, unaltered.
    office = models.TextField(blank=True)
    title = models.TextField(blank=True)
    headline = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["-issued_at", "-file"]
        get_latest_by = "issued_at"

    def __str__(self) -> str:
        return self.file


class Area(models.Model):
    """A place that a current bulletin gives an intensity or a warning."""

    bulletin = models.ForeignKey(Bulletin, models.CASCADE, related_name="areas")
    name = models.TextField()  # JMA's own
    prefecture = models.CharField(max_length=4)
    municipality = models.TextField(blank=True)  # as the gazetteer has it; empty for a region
    intensity = models.PositiveSmallIntegerField(choices=Intensity, null=True, blank=True)
    estimated = models.BooleanField(default=False)  # 5-lower or more, but its meter has not sent
    level = models.PositiveSmallIntegerField(choices=Level, null=True, blank=True)
    warning = models.TextField(blank=True)  # JMA's name for it
    height = models.TextField(blank=True)  # of the expected tsunami

    def __str__(self) -> str:
        return self.name

    @property
    def place(self) -> str:
        return self.municipality or self.name

    @property
    def label(self) -> str:
        return f"{self.name}（{self.height}）" if self.height else self.name
