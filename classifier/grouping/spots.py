"""Places as the grouping keeps them, and how two of them compare."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, Self

from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Place, PlaceKind, Point, distance_km

ROUTES = {PlaceKind.LINE, PlaceKind.ROAD, PlaceKind.RIVER}
ONE_SCENE_KM = 5
# For a station or a geotag so near a border that its town is not known.
NEXT_DOOR_KM, FROM_TOWN_HALL_KM = 1.5, 4

_SITES = set(PlaceKind) - ROUTES - {PlaceKind.PREFECTURE}
_SUFFIX = re.compile("(?<=..)[駅府県市区町村線]$|^JR")


class Spot(NamedTuple):
    """As much of a `Place` as matching needs."""

    name: str
    kind: str
    area: int
    municipality: str
    lat: float | None
    lon: float | None

    @classmethod
    def of(cls, place: Place) -> Self:
        area = area_of(place.prefectures)
        return cls(place.name, place.kind, area, place.municipality, place.lat, place.lon)

    @property
    def point(self) -> Point | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)

    @property
    def stem(self) -> str:
        """The same for 中野, 中野駅 and 中野区."""
        return _stem(self.name)

    @property
    def full_name(self) -> str:
        """A neighbourhood goes with its town, since many towns have a 本町."""
        is_bare = self.kind == PlaceKind.NEIGHBOURHOOD and self.municipality not in self.name
        return self.municipality + self.name if is_bare else self.name

    @property
    def is_site(self) -> bool:
        """A town or a place in one."""
        return self.kind in _SITES

    def may_meet(self, other: "Spot") -> bool:
        return bool(self.area & other.area or not (self.area and other.area))

    def km_to(self, other: "Spot") -> float | None:
        here, there = self.point, other.point
        return distance_km(here, there) if here and there else None


class Agreement(IntEnum):
    CONFLICT = -1  # one fire cannot be at both
    UNKNOWN = 0
    PREFECTURE = 1
    TOWN = 2
    NAME = 3


@lru_cache(maxsize=50_000)
def agreement(one: Spot, other: Spot) -> Agreement:
    if not one.may_meet(other):
        return Agreement.CONFLICT
    if not (one.is_site and other.is_site):
        if one.kind in ROUTES and other.kind in ROUTES and is_one_route(one, other):
            return Agreement.NAME
        # 広島 is read as the prefecture, and mostly means the city.
        namesakes = one.name.startswith(other.stem) or other.name.startswith(one.stem)
        if namesakes and one.kind != other.kind:
            return Agreement.TOWN
        return Agreement.PREFECTURE if one.area and other.area else Agreement.UNKNOWN
    return _of_sites(one, other)


def _of_sites(one: Spot, other: Spot) -> Agreement:
    km = one.km_to(other)
    towns = sum(spot.kind == PlaceKind.MUNICIPALITY for spot in (one, other))
    if one.municipality and other.municipality:
        wider, narrower = sorted([one.municipality, other.municipality], key=len)
        if not narrower.startswith(wider):  # 横浜市 holds 横浜市中区
            return Agreement.CONFLICT
        if towns:
            return Agreement.TOWN
        if one.stem == other.stem:
            return Agreement.NAME
        far = km and km > ONE_SCENE_KM and not wider.endswith("区")  # a ward is small enough
        return Agreement.CONFLICT if far else Agreement.TOWN
    if one.stem == other.stem or any(
        a.municipality.startswith(b.stem) for a, b in ((one, other), (other, one))
    ):
        return Agreement.TOWN if towns else Agreement.NAME
    if km is not None:
        near = km <= (FROM_TOWN_HALL_KM if towns else NEXT_DOOR_KM)
        return Agreement.TOWN if near else Agreement.CONFLICT
    # Whichever 府中 it is, it is not 八王子市.
    for vague, known in ((one, other), (other, one)):
        if vague.kind == PlaceKind.MUNICIPALITY and (known.municipality or towns == 2):
            named = vague.stem in known.municipality or known.stem in vague.municipality
            return Agreement.TOWN if named else Agreement.CONFLICT
    return Agreement.UNKNOWN


def best_agreement(ours: Iterable[Spot], theirs: Iterable[Spot]) -> Agreement:
    pairs = (agreement(one, other) for other in theirs for one in ours)
    return max(pairs, default=Agreement.UNKNOWN)


def is_one_route(one: Spot, other: Spot) -> bool:
    """阪急 may be any of its lines."""
    return one.stem.startswith(other.stem) or other.stem.startswith(one.stem)


def consistent(spots: Iterable[Spot]) -> list[Spot]:
    """Without each that conflicts with one that was kept before it."""
    kept: list[Spot] = []
    for spot in spots:
        if all(agreement(spot, earlier) != Agreement.CONFLICT for earlier in kept):
            kept.append(spot)
    return kept


@lru_cache(maxsize=10_000)
def _stem(name: str) -> str:
    return _SUFFIX.sub("", name)
