"""What the pages of incidents and disasters show of the official word."""

from itertools import groupby
from typing import Any

from django import template
from django.db.models import Q

from newsroom.incidents.models import Disaster, Incident
from newsroom.official.in_force import grouped, warnings_on, with_bulletins
from newsroom.official.intensities import silent_areas, strongest_areas
from newsroom.official.lead_time import first_witness_at, minutes_ahead, published_items
from newsroom.official.models import Area, Intensity, OfficialEvent
from newsroom.official.placing import warnings_that_may_place

STRONGEST_SHOWN = 12  # municipalities
AFTERSHOCKS_SHOWN = 10

register = template.Library()


@register.inclusion_tag("official/on_incident.html")
def official_word(incident: Incident) -> dict[str, Any]:
    merged = Incident.objects.filter(merged_into=incident)
    events = OfficialEvent.objects.filter(Q(incident=incident) | Q(incident__in=merged))
    witness_at = first_witness_at(incident) if events else None
    return {
        "events": [
            (event, minutes_ahead(witness_at, event.bulletins.earliest().issued_at.timestamp()))
            for event in events
        ],
        "warnings": warnings_on(incident),
        "settled": incident.settled_place and incident.settled_place["area"] == incident.area,
        "may_place": warnings_that_may_place(incident),
        "items": published_items(incident),
    }


@register.inclusion_tag("official/on_disaster.html")
def disaster_bulletins(disaster: Disaster) -> dict[str, Any]:
    events = list(disaster.official_events.order_by("occurred_at"))
    warned = Area.objects.filter(bulletin__event__in=events, level__isnull=False)
    return {
        "first": events[:1],
        "later": events[1:][::-1][:AFTERSHOCKS_SHOWN],
        "warnings": grouped(with_bulletins(warned)),
    }


@register.inclusion_tag("official/silent.html")
def silent_municipalities(disaster: Disaster) -> dict[str, Any]:
    areas = silent_areas(disaster)
    return {"count": len(areas), "steps": _by_intensity(areas)}


@register.inclusion_tag("official/summary.html")
def event_summary(event: OfficialEvent, *, in_full: bool = False) -> dict[str, Any]:
    areas = list(strongest_areas([event]).values())
    shown = areas if in_full else areas[:STRONGEST_SHOWN]
    return {
        "event": event,
        "latest": event.bulletins.first(),
        "steps": _by_intensity(shown),
        "more": len(areas) - len(shown),
    }


@register.inclusion_tag("official/intensity.html")
def intensity_badge(intensity: int | None) -> dict[str, Any]:
    return {"intensity": Intensity(intensity) if intensity else None}


@register.inclusion_tag("official/lead.html")
def lead(minutes: int | None) -> dict[str, Any]:
    return {"minutes": minutes, "count": abs(minutes or 0)}


def _by_intensity(areas: list[Area]) -> list[tuple[int | None, list[Area]]]:
    return [(step, list(same)) for step, same in groupby(areas, lambda area: area.intensity)]
