"""What `static/js/incidents/map.js` draws."""

from typing import Any

from django.conf import settings

from classifier.signals.places.prefectures import PREFECTURES, short_name
from newsroom.incidents.models import Incident

# Where the names are too close to show them all.
NAMED_FIRST = ("東京都", "大阪府", "愛知県", "福岡県", "宮城県", "広島県")


def map_settings(prefectures: list[str]) -> dict[str, Any]:
    """For a map that starts on `prefectures`, or on the whole country."""
    return {
        "tiles": settings.MAP_TILES,
        "credit": settings.MAP_CREDIT,
        "creditUrl": settings.MAP_CREDIT_URL,
        "landmarks": {short_name(name): PREFECTURES[name] for name in (*NAMED_FIRST, *PREFECTURES)},
        "home": [PREFECTURES[name] for name in prefectures or PREFECTURES],
    }


def pin_of(incident: Incident) -> dict[str, Any]:
    return {
        "id": incident.pk,
        "point": [incident.lat, incident.lon],
        "headline": incident.headline,
        "url": incident.get_absolute_url(),
        "witnesses": incident.witnesses,
        "urgent": incident.life_at_risk,
    }
