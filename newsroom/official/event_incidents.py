"""Giving a quake or an eruption its incident and its disaster. Hold the `GroupingLock`."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone, translation

from classifier.labels import Category, Importance
from newsroom.incidents.disasters import open_disaster, withdraw_disaster
from newsroom.incidents.editing import refresh
from newsroom.incidents.follow_ups import bring_back
from newsroom.incidents.models import Incident
from newsroom.incidents.official_facts import OfficialFacts
from newsroom.official.models import EventKind, Intensity, Level, OfficialEvent

FELT_FOR = timedelta(minutes=30)  # people post that it shook within this time


def is_news_by_itself(event: OfficialEvent) -> bool:
    """Whether it has an incident even if nobody posts."""
    return not event.cancelled and _importance(event) != Importance.ROUTINE


def describe_incident(event: OfficialEvent, incident: Incident | None = None) -> Incident:
    """An event that has no incident yet takes `incident`, or else a new one."""
    if not event.incident_id:
        at = event.occurred_at
        event.incident = incident or Incident.objects.create(
            category=Category.QUAKE, first_at=at, last_at=at, active_at=at
        )
        event.save(update_fields=["incident"])
    incident = Incident.objects.get(official_events=event)
    before, facts = incident.official, None if event.cancelled else _facts(event)
    if facts != before:
        incident.official = facts
        incident.active_at = max(incident.active_at, _last_issued(event))
        incident.save(update_fields=["official", "active_at"])
        if facts and facts["severity"] > (before["severity"] if before else 0):
            bring_back(incident)
        refresh([incident])
    return incident


def update_disaster(event: OfficialEvent) -> None:
    if event.is_great:
        name = event.place and f"{event.place}の地震" + "（架空・invented）" * event.invented
        point = None if event.lat is None or event.lon is None else (event.lat, event.lon)
        area = (
            event.shaken_area(Intensity.FIVE_LOWER) | event.warned_area(Level.DANGER) or event.area
        )
        event.disaster = open_disaster(
            Category.QUAKE, event.occurred_at, area, name=name[:200], point=point
        )
    elif disaster := event.disaster:
        event.disaster = None
        if not disaster.official_events.exclude(pk=event.pk).exists():
            withdraw_disaster(disaster)
    event.save(update_fields=["disaster"])


def _last_issued(event: OfficialEvent) -> datetime:
    return min(event.bulletins.latest().issued_at, timezone.now())


def _importance(event: OfficialEvent) -> Importance:
    intensity, level = event.intensity or 0, event.highest_level
    if event.kind == EventKind.ERUPTION:
        return Importance.NEWS
    if intensity >= Intensity.SIX_LOWER or level >= Level.DANGER:
        return Importance.URGENT
    if intensity >= Intensity.FIVE_LOWER or level:
        return Importance.NEWS
    return Importance.NOTABLE if intensity == Intensity.FOUR else Importance.ROUTINE


def _facts(event: OfficialEvent) -> OfficialFacts:
    names = {}
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            names[language] = event.name
    strongest = event.shaken_areas().order_by("-intensity", "id").first()
    place = event.place or (strongest.name if strongest else "")
    least = min(event.intensity or 0, Intensity.THREE)
    area = event.shaken_area(least) | event.warned_area(Level.WARNING) or event.area
    return {
        "names": names,
        "invented": event.invented,
        "subject": event.kind,
        "where": {"place": place[:200], "area": area, "lat": event.lat, "lon": event.lon},
        "at": event.occurred_at.timestamp(),
        "felt_until": (event.occurred_at + FELT_FOR).timestamp(),
        "importance": _importance(event),
        "severity": (event.intensity or 0) + event.highest_level if event.is_great else 0,
    }
