"""What the maps need: their settings, the points that they frame, and their pins."""

import json
from collections.abc import Sequence
from typing import Any

from django.conf import settings

from classifier.signals.places.place import Point
from classifier.signals.places.prefectures import PREFECTURES, short_name
from newsroom.desk.templatetags.triage import icon_name
from newsroom.incidents.models import Incident

MAX_PINS = 500
# These labels are shown first where the map has no room for all.
PRIORITY_LABELS = ("東京都", "大阪府", "愛知県", "福岡県", "宮城県", "広島県")
MAIN_ISLANDS = [(31.0, 129.7), (45.4, 145.6)]


def map_settings() -> dict[str, Any]:
    return {
        "tiles": settings.MAP_TILES,
        "credit": settings.MAP_CREDIT,
        "creditUrl": settings.MAP_CREDIT_URL,
        "landmarks": {
            short_name(name): PREFECTURES[name] for name in (*PRIORITY_LABELS, *PREFECTURES)
        },
    }


def frame_of(prefectures: Sequence[str]) -> list[Point]:
    return [PREFECTURES[name] for name in prefectures] or MAIN_ISLANDS


def frame_around(incident: Incident) -> list[Point]:
    if incident.lat is None or incident.lon is None:
        return frame_of(incident.prefectures)
    return [(incident.lat, incident.lon)]


def map_context(frame: list[Point]) -> dict[str, Any]:
    return {"map": map_settings(), "frame": json.dumps(frame)}


def pin_of(incident: Incident) -> dict[str, Any]:
    return {
        "id": incident.pk,
        "point": [incident.lat, incident.lon],
        "headline": incident.headline,
        "url": incident.get_absolute_url(),
        "category": incident.category,
        "icon": icon_name(incident),
        "urgent": incident.life_at_risk,
    }
