"""An incident as plain data, for files, the map and the API."""

from typing import Any

from newsroom.incidents.models import Incident

_AS_STORED = (
    *("status", "category", "subject", "place", "lat", "lon", "pinned", "first_at", "last_at"),
    *("witnesses", "with_pictures", "posts", "copies", "news_relays", "official_relays"),
    *("denials", "false_posts", "life_at_risk", "score"),
)
INCIDENT_COLUMNS = ("id", "headline", *_AS_STORED, "prefectures", "assignee", "text", "url")


def incident_record(incident: Incident) -> dict[str, Any]:
    """`text` and `url` are those of its best post. Select that and the assignee beforehand."""
    post = incident.best_post
    return {
        "id": incident.pk,
        "headline": incident.headline,
        **{name: getattr(incident, name) for name in _AS_STORED},
        "prefectures": incident.prefectures,
        "assignee": incident.assignee.username if incident.assignee else "",
        "text": post.text if post else "",
        "url": post.url if post else "",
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
