"""What `static/js/incidents/map.js` draws."""

from typing import Any

from django.conf import settings

from classifier.signals.places.prefectures import PREFECTURES, short_name
from newsroom.incidents.models import Incident


def map_settings(prefectures: list[str]) -> dict[str, Any]:
    """For a map that starts on `prefectures`, or on the whole country."""
    return {
        "tiles": settings.MAP_TILES,
        "credit": settings.MAP_CREDIT,
        "creditUrl": settings.MAP_CREDIT_URL,
        "landmarks": {short_name(name): point for name, point in PREFECTURES.items()},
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
