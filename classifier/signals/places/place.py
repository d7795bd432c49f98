"""A place that a post names, and the distance between two points."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple, Self

EARTH_RADIUS_KM = 6371.0

Point = tuple[float, float]  # latitude and longitude in degrees


class PlaceKind(StrEnum):
    PREFECTURE = "prefecture"
    MUNICIPALITY = "municipality"
    NEIGHBOURHOOD = "neighbourhood"
    STATION = "station"
    LINE = "line"
    ROAD = "road"
    RIVER = "river"
    GEOTAG = "geotag"  # the post's own, named after the nearest municipality; its span is empty


@dataclass(frozen=True, slots=True)
class Place:
    """An ambiguous name has its readings in `rivals`, and keeps only what they all share."""

    name: str  # in full, however the post shortens it: 東名高速道路 for 東名
    kind: PlaceKind
    prefecture: str = ""  # 東京都; empty if unsettled, or if the place runs through several
    municipality: str = ""  # 中野区, 横浜市中区
    lat: float | None = None
    lon: float | None = None
    start: int = 0  # code points of the text as written
    end: int = 0
    rivals: tuple["Place", ...] = ()
    crosses: tuple[str, ...] = ()  # the prefectures of a line, road or river
    # Of a short line, road or river: how far it runs from its position, which is its middle.
    reach_km: float | None = None

    @property
    def point(self) -> Point | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)

    @property
    def prefectures(self) -> frozenset[str]:
        """Every prefecture in which it may lie."""
        if self.prefecture:
            return frozenset([self.prefecture])
        return frozenset(self.crosses).union(*(rival.prefectures for rival in self.rivals))

    def to_json(self) -> dict[str, Any]:
        """Empty fields are left out."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["rivals"] = [rival.to_json() for rival in self.rivals]
        values["crosses"] = list(self.crosses)
        return {name: value for name, value in values.items() if value not in ("", None, [])}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        typed = {
            "kind": PlaceKind(values["kind"]),
            "rivals": tuple(map(cls.from_json, values.get("rivals", ()))),
            "crosses": tuple(values.get("crosses", ())),
        }
        return cls(**{**values, **typed})


def distance_km(one: Point, other: Point) -> float:
    """Along the great circle."""
    lat, other_lat = math.radians(one[0]), math.radians(other[0])
    across = math.sin(math.radians(other[1] - one[1]) / 2) ** 2
    haversine = math.sin((other_lat - lat) / 2) ** 2 + math.cos(lat) * math.cos(other_lat) * across
    return 2 * EARTH_RADIUS_KM * math.asin(min(1.0, math.sqrt(haversine)))


class Site(NamedTuple):
    name: str
    within: str  # a municipality's prefecture, or a station's operator/line
    lat: float
    lon: float

    @property
    def point(self) -> Point:
        return self.lat, self.lon
