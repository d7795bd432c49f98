"""Invented bulletins for the demo. Their events and their words are marked as such."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from classifier.signals.places.place import Point
from newsroom.official.area_codes import places_on_coast
from newsroom.official.events import store
from newsroom.official.intensities import Municipality
from newsroom.official.models import Area, Bulletin, EventKind, InfoType, Level
from newsroom.official.parsing import INTENSITIES, TSUNAMI_CODE, ParsedBulletin, weather_level

LIFETIME = timedelta(hours=12)
NOTICE = "これはデモ用の架空の情報です。気象庁の発表ではありません。"


def quake(
    at: datetime,
    *,
    epicentre: str,
    point: Point,
    magnitude: float,
    intensities: Mapping[Municipality, str],
) -> None:
    """Intensities are written as JMA writes them: "4", "5-", "6+"."""
    areas = [_area(town, intensity=INTENSITIES[step]) for town, step in intensities.items()]
    facts = {"place": epicentre, "lat": point[0], "lon": point[1], "magnitude": f"M{magnitude}"}
    _store(EventKind.QUAKE, "VXSE53", at, "震源・震度情報", areas, facts=facts)


def tsunami_warning(at: datetime, coasts: Iterable[str]) -> None:
    """`at` is the time of its quake."""
    areas = [
        Area(name=coast, prefecture=prefecture, warning="津波警報", level=Level.DANGER)
        for coast in coasts
        for prefecture, _ in places_on_coast(coast)
    ]
    _store(EventKind.QUAKE, TSUNAMI_CODE, at, "津波警報", areas)


def warning(at: datetime, name: str, municipalities: Iterable[Municipality]) -> None:
    areas = [_area(town, warning=name, level=weather_level(name)) for town in municipalities]
    _store(EventKind.WARNING, "VPWW56" if "土砂" in name else "VPWW55", at, name, areas)


def _area(town: Municipality, **values: Any) -> Area:
    return Area(name=town[1], prefecture=town[0], municipality=town[1], **values)


def _store(
    kind: EventKind, code: str, at: datetime, title: str, areas: list[Area], **values: Any
) -> None:
    key = f"invented:{at.isoformat()}:{kind if kind == EventKind.QUAKE else title}"
    bulletin = Bulletin(
        file=f"{key}:{code}",
        event_key=key,
        code=code,
        info_type=InfoType.ISSUED,
        occurred_at=at,
        expires_at=at + LIFETIME,
        title=f"（架空）{title}",
        headline=NOTICE,
        **values,
    )
    store(ParsedBulletin(kind, [key], bulletin, areas), live=True, invented=True)
