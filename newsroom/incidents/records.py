"""Incidents and a disaster's counts as plain data, for files, the map and the API."""

from collections.abc import Iterator
from typing import Any

from newsroom.incidents.disaster_counts import municipality_counts
from newsroom.incidents.models import Disaster, Incident
from newsroom.posts.choices import DAMAGES, HARMS

_AS_STORED = (
    *("status", "category", "subject", "place", "lat", "lon", "pinned", "first_at", "last_at"),
    *("witnesses", "with_pictures", "posts", "copies", "news_relays", "official_relays"),
    *("denials", "false_posts", "life_at_risk", "score"),
)
# Empty is null, as in a post's record.
_GRADES = ("importance", "harm", "follow_up", "precision")
_WATCHING = ("relays", "parrots", "doubted", "snoozed_until", "reported_at")
INCIDENT_COLUMNS = (
    *("id", "headline", *_AS_STORED, "prefectures", "assignee", "text", "url"),
    *(*_GRADES, "damage", *_WATCHING, "disaster"),
)
MUNICIPALITY_COLUMNS = (
    "disaster",
    "headline",
    "prefecture",
    "municipality",
    "reports",
    *HARMS,
    *DAMAGES,
)


def incident_record(incident: Incident) -> dict[str, Any]:
    """`text` and `url` are those of its best post. Select that and the assignee beforehand."""
    post = incident.best_post
    return {
        "id": incident.pk,
        "headline": incident.headline,
        **{name: getattr(incident, name) for name in (*_AS_STORED, *_WATCHING)},
        **{name: getattr(incident, name) or None for name in _GRADES},
        "damage": incident.damage_tags,
        "disaster": incident.disaster_id,
        "prefectures": incident.prefectures,
        "assignee": incident.assignee.username if incident.assignee else "",
        "text": post.text if post else "",
        "url": post.url if post else "",
    }


def municipality_records(disaster: Disaster) -> Iterator[dict[str, Any]]:
    """With a count for each harm and each damage tag."""
    for town in municipality_counts(disaster):
        yield {
            "disaster": disaster.pk,
            "headline": disaster.headline,
            **{name: getattr(town, name) for name in ("prefecture", "municipality", "reports")},
            **{harm: town.harm[harm] for harm in HARMS},
            **{tag: town.damage[tag] for tag in DAMAGES},
        }


def geojson_feature(record: dict[str, Any]) -> dict[str, Any]:
    """Of any record with `id`, `lat` and `lon`. Without a point its geometry is null."""
    point = [record["lon"], record["lat"]]
    return {
        "type": "Feature",
        "id": record["id"],
        "geometry": None if None in point else {"type": "Point", "coordinates": point},
        "properties": {name: record[name] for name in record if name not in ("lat", "lon")},
    }
