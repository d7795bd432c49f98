"""Every municipality and ward, with its neighbourhoods and, where known, its position."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np

from classifier.signals.places import packaged
from classifier.signals.places.place import Place, PlaceKind, Point, Site, distance_km
from classifier.signals.places.prefectures import short_name
from classifier.text.spelling import spelling

WARD = re.compile(r"(.+市)(.+区)")
DISTRICT = re.compile(r"^(?:.+?郡|三宅島|八丈島)(?=.+[町村]$)")
# A merged town lives on at the head of its neighbourhoods' names: 門前町道下 in 輪島市.
_FORMER_TOWN = re.compile(r"(?<!\S)[一-鿿]{2,3}町(?=[^\s\d]{2})")
ABROAD_KM = 60  # from the nearest town hall
NEAREST_CANDIDATES = 8


class Municipalities:
    """Names from Japan Post, with positions from an imported file or else from GeoNames."""

    def __init__(self, published: Sequence[Site] = ()) -> None:
        listed = {(row.within, spelling(row.name)): row.point for row in published}
        towns = {(p, spelling(name)): at for (p, name), at in packaged.town_points().items()}

        addresses = [
            (prefecture, DISTRICT.sub("", in_full), in_full, neighbourhoods)
            for prefecture, in_full, neighbourhoods in packaged.addresses()
        ]
        stems = Counter((prefecture, name[:-1]) for prefecture, name, *_ in addresses)

        def locate(prefecture: str, name: str) -> Point | None:
            region, ward = short_name(prefecture), WARD.fullmatch(name)
            if point := listed.get((prefecture, name)) or towns.get((region, name)):
                return point
            if ward:
                return locate(prefecture, ward[1])
            # GeoNames often has the stem alone, and Hiroshima has both 府中市 and 府中町.
            is_sole = stems[prefecture, name[:-1]] < 2 or name.endswith("市")
            return towns.get((region, name[:-1])) if is_sole else None

        self._places: dict[tuple[str, str], Place] = {}

        def add(prefecture: str, name: str) -> Place:
            if (key := (prefecture, spelling(name))) not in self._places:
                lat, lon = locate(*key) or (None, None)
                self._places[key] = Place(name, PlaceKind.MUNICIPALITY, prefecture, name, lat, lon)
            return self._places[key]

        # Tuples, since most of the 80,000 names have one municipality and can share its tuple.
        self.by_neighbourhood: dict[str, tuple[Place, ...]] = defaultdict(tuple)
        self._written: dict[tuple[str, Place], str] = {}
        self.with_district: list[tuple[str, Place]] = []  # 周智郡森町
        for prefecture, name, in_full, neighbourhoods in addresses:
            if name != in_full:
                self.with_district.append((in_full, add(prefecture, name)))
            if ward := WARD.fullmatch(name):
                add(prefecture, ward[1])
            here = (add(prefecture, name),)
            written = normalize("NFKC", neighbourhoods)
            written = " ".join([written, *_FORMER_TOWN.findall(written)])
            keys = dict(zip(spelling(written).split(), written.split(), strict=True))
            for key, neighbourhood in keys.items():
                self.by_neighbourhood[key] += here
                if neighbourhood != key:
                    self._written[key, here[0]] = neighbourhood
        self.by_neighbourhood = dict(self.by_neighbourhood)
        for row in published:
            add(row.within, row.name)

        self._located = [place for place in self.all() if place.point]
        self._lats, self._lons = np.array([place.point for place in self._located]).T.copy()

    def all(self) -> Iterable[Place]:
        return self._places.values()

    def named(self, prefecture: str, name: str) -> Place:
        return self._places[prefecture, spelling(name)]

    def as_written(self, neighbourhood: str, town: Place) -> str:
        """How the town spells a key of `by_neighbourhood`."""
        return self._written.get((neighbourhood, town), neighbourhood)

    def around(self, point: Point, name: str = "") -> list[Place]:
        """Those in which a point may lie, the likeliest first; none if it is abroad.

        There are no boundaries to go by, only town halls, and the `name` of what stands there:
        二子玉川 is nearest to a hall in Kawasaki, but Setagaya has a 玉川.
        """
        across = (self._lons - point[1]) * math.cos(math.radians(point[0]))
        squares = (self._lats - point[0]) ** 2 + across**2
        closest = np.argpartition(squares, NEAREST_CANDIDATES)[:NEAREST_CANDIDATES].tolist()
        nearest = [self._located[i] for i in sorted(closest, key=lambda i: (squares[i], i))]
        distances = {place: distance_km(point, place.point or point) for place in nearest}
        least = distances[nearest[0]]
        if least > ABROAD_KM:
            return []
        if len(name) > 2:
            name = name.removesuffix("町")  # 千鳥町駅 is in Ota's 千鳥, not in Kawasaki's 千鳥町
        for length in range(len(name), 1, -1):
            parts = {name[start : start + length] for start in range(len(name) - length + 1)}
            within_reach = (place for place in nearest if distances[place] <= 2 * least + 4)
            if named := [
                p for p in within_reach if any(self._contains_name(p, part) for part in parts)
            ]:
                return named
        return [place for place in nearest if distances[place] <= 1.5 * least]

    def _contains_name(self, place: Place, name: str) -> bool:
        return spelling(place.name[:-1]).endswith(name) or any(
            place is town
            for suffix in ("", "町")
            for town in self.by_neighbourhood.get(name + suffix, ())
        )


def placed_among(name: str, kind: PlaceKind, point: Point, candidates: Sequence[Place]) -> Place:
    """A place at a point, with as much of its address as the candidates agree on."""
    prefectures = tuple(dict.fromkeys(place.prefecture for place in candidates))
    if len(prefectures) != 1:
        return Place(name, kind, lat=point[0], lon=point[1], crosses=prefectures)
    municipality = candidates[0].municipality if len(candidates) == 1 else ""
    return Place(name, kind, prefectures[0], municipality, *point)
