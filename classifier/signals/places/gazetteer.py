"""An index from place names to the places that each may mean (its readings)."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick, Implementation

from classifier.signals.places.municipalities import WARD, Municipalities, placed_among
from classifier.signals.places.place import Place, PlaceKind, Point, Site, distance_km
from classifier.signals.places.prefectures import BY_SHORT_NAME, PREFECTURES, short_name
from classifier.signals.starter_lists import read_list
from classifier.text.spelling import spelling, spellings

SAME_STATION_KM = 3  # the file has a row for each line that stops there
AT_LANDMARK_KM = 0.4
NAMESAKE_KM = 12
MAX_REACH_KM = 50  # the middle of a longer route says nothing of where on it something happened
ROUTE_LISTS = {PlaceKind.LINE: "lines", PlaceKind.ROAD: "roads", PlaceKind.RIVER: "rivers"}
_NEIGHBOURHOOD = re.compile(r"\D.")  # 北 and 14号 are too little to go by
_JOINED = re.compile("[ケノ]")
_GLOSS = re.compile(r"\(.*\)")  # 広島港(宇品)
_LINE_NUMBER = re.compile(r"^\d+号線\(?|\)$")  # 3号線(七隈線)


class Prominence(IntEnum):
    """Among namesakes the most prominent is meant, unless the post says otherwise."""

    NEIGHBOURHOOD = 1
    LOCAL = 2  # a station, town, village or ward of a city
    CITY = 3
    LANDMARK = 4
    PREFECTURE = 5


@dataclass(frozen=True, slots=True)
class PlaceCandidate:
    place: Place
    prominence: Prominence
    explicit: bool = False  # with 市, 駅, 線 or the like, so that it can hardly be anything else
    lines: frozenset[str] = frozenset()  # of a station, or the line itself


class Gazetteer:
    """Stations and neighbourhoods become places only when a post names them."""

    def __init__(self, municipalities: Sequence[Site] = (), stations: Sequence[Site] = ()) -> None:
        self.municipalities = Municipalities(municipalities)
        self._listed: dict[str, list[PlaceCandidate]] = defaultdict(list)
        towns = chain(self._towns(), self._former_towns())
        for source in (_prefectures(), towns, _landmarks(), self._routes()):
            for name, reading in source:
                if reading not in (listed := self._listed[spelling(name)]):
                    listed.append(reading)

        self._stations: dict[str, list[Site]] = defaultdict(list)
        self._lines: dict[str, dict[str, list[Site]]] = defaultdict(lambda: defaultdict(list))
        for row in stations:
            self._stations[_GLOSS.sub("", spelling(row.name))].append(row)
            if len(line := _line_name(row.within)) > 2 and line not in self._listed:
                self._lines[line][row.within].append(row)

        names = {*self._listed, *self._stations, *self._lines} - {""}
        names.update(filter(_NEIGHBOURHOOD.match, self.municipalities.by_neighbourhood))
        names.update([form for name in filter(_JOINED.search, names) for form in spellings(name)])
        self._names = AhoCorasick(
            names, store_patterns=False, implementation=Implementation.ContiguousNFA
        )
        self.readings = lru_cache(maxsize=5_000)(self._readings)
        self.station_readings = lru_cache(maxsize=5_000)(self._station_readings)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Of every name in a respelt text, overlapping or not: leftmost first, then longest.

        The other methods take the `spelling` of such a name.
        """
        found = self._names.find_matches_as_indexes(text, overlapping=True)
        return sorted(((start, end) for _, start, end in found), key=lambda s: (s[0], -s[1]))

    def is_listed(self, name: str) -> bool:
        """Whether it may be more than a station or a neighbourhood."""
        return name in self._listed or name in self._lines

    def _readings(self, name: str) -> tuple[PlaceCandidate, ...]:
        listed = self._listed.get(name, [])
        stations = self._stations_named(name)
        lines = [self._line(name, rows) for rows in self._lines.get(name, {}).values()]
        known = [reading.place for reading in (*listed, *stations)]
        neighbourhoods = [
            PlaceCandidate(
                _neighbourhood(self.municipalities.as_written(name, town), town, known),
                Prominence.NEIGHBOURHOOD,
            )
            for town in self.municipalities.by_neighbourhood.get(name, ())
        ]
        return (*listed, *stations, *lines, *neighbourhoods)

    def _station_readings(self, name: str) -> tuple[PlaceCandidate, ...]:
        """The readings of `name` followed by 駅. A station is as prominent as its namesake."""
        towns = [
            reading
            for reading in (*self.readings(name), *self._listed.get(f"{name}市", ()))
            if reading.place.kind not in (PlaceKind.STATION, *ROUTE_LISTS)
        ]
        if stations := self._stations_named(name):
            return tuple(
                replace(station, explicit=True, prominence=_prominence_near(station.place, towns))
                for station in stations
            )
        # With no list to say where the station is, the place that it is named after is used.
        if name != "東京":
            towns = [town for town in towns if town.prominence < Prominence.PREFECTURE]
        return tuple(
            PlaceCandidate(
                replace(town.place, name=f"{_stem(town.place, name)}駅", kind=PlaceKind.STATION),
                town.prominence,
                explicit=True,
            )
            for town in dict.fromkeys(replace(town, explicit=False) for town in towns)
        )

    def _towns(self) -> Iterator[tuple[str, PlaceCandidate]]:
        for name, place in self.municipalities.with_district:
            yield name, PlaceCandidate(place, Prominence.CITY, explicit=True)
        for place in self.municipalities.all():
            name = place.name
            if ward := WARD.fullmatch(name):
                yield name, PlaceCandidate(place, Prominence.CITY, explicit=True)
                name = ward[2]
            prominence = Prominence.CITY if name[-1] in "市区" else Prominence.LOCAL
            yield name, PlaceCandidate(place, prominence, explicit=True)
            if len(name) > 2 or name in ("柏市", "堺市", "呉市", "蕨市", "津市"):
                yield name[:-1], PlaceCandidate(place, Prominence.LOCAL if ward else prominence)

    def _former_towns(self) -> Iterator[tuple[str, PlaceCandidate]]:
        for names, (region, town) in _entries("former-names"):
            place = self.municipalities.named(BY_SHORT_NAME[region], town)
            yield from ((name, PlaceCandidate(place, Prominence.LOCAL, True)) for name in names)

    def _routes(self) -> Iterator[tuple[str, PlaceCandidate]]:
        for kind, list_name in ROUTE_LISTS.items():
            for names, regions, *short in _entries(list_name):
                ends = [self._listed[spelling(end)][0].place for ends in short for end in ends]
                prefectures = [BY_SHORT_NAME[region] for region in regions]
                place = _route(names[0], kind, prefectures, [end.point for end in ends])
                forms = [name.lstrip("~") for name in names]
                for name, form in zip(names, forms, strict=True):
                    prominence = Prominence.LANDMARK if name == form else Prominence.LOCAL
                    explicit = kind is not PlaceKind.RIVER or len(form) > 2
                    lines = frozenset(map(spelling, forms))
                    yield form, PlaceCandidate(place, prominence, explicit, lines)

    def _stations_named(self, name: str) -> list[PlaceCandidate]:
        groups: list[list[Site]] = []
        for row in self._stations.get(name, ()):
            near = (g for g in groups if distance_km(g[0].point, row.point) < SAME_STATION_KM)
            if group := next(near, None):
                group.append(row)
            else:
                groups.append([row])
        readings = []
        for rows in groups:
            point = rows[0].point
            around = _landmark_at(point) or self.municipalities.around(point, name)
            place = placed_among(f"{rows[0].name}駅", PlaceKind.STATION, point, around)
            lines = frozenset(_line_name(row.within) for row in rows)
            readings.append(PlaceCandidate(place, Prominence.LOCAL, lines=lines))
        return readings

    def _line(self, name: str, stations: list[Site]) -> PlaceCandidate:
        towns = [town for row in stations for town in self.municipalities.around(row.point)[:1]]
        prefectures = list(dict.fromkeys(town.prefecture for town in towns))
        written = _written_line_name(stations[0].within)
        place = _route(written, PlaceKind.LINE, prefectures, [row.point for row in stations])
        return PlaceCandidate(place, Prominence.LOCAL, explicit=True, lines=frozenset([name]))


@cache
def packaged_gazetteer() -> Gazetteer:
    return Gazetteer()


def _prefectures() -> Iterator[tuple[str, PlaceCandidate]]:
    for name, (lat, lon) in PREFECTURES.items():
        place = Place(name, PlaceKind.PREFECTURE, name, lat=lat, lon=lon)
        yield name, PlaceCandidate(place, Prominence.PREFECTURE, explicit=True)
        if short_name(name) != name:
            yield short_name(name), PlaceCandidate(place, Prominence.PREFECTURE)
        if name == "東京都":
            yield from (
                (form, PlaceCandidate(place, Prominence.PREFECTURE, True))
                for form in ("都内", "都心")
            )


def _entries(list_name: str) -> Iterator[list[list[str]]]:
    for entry in read_list(f"places/{list_name}.txt"):
        yield [column.split() for column in entry.split("|")]


def _landmarks() -> Iterator[tuple[str, PlaceCandidate]]:
    for names, (region, town, lat, lon) in _entries("landmarks"):
        kind, prefecture = PlaceKind.NEIGHBOURHOOD, BY_SHORT_NAME[region]
        place = Place(names[0], kind, prefecture, town.strip("-"), float(lat), float(lon))
        yield from (
            (name, PlaceCandidate(place, Prominence.LANDMARK, len(name) > 3)) for name in names
        )


def _landmark_at(point: Point) -> list[Place]:
    """Its address is known, where a station's has to be inferred."""
    same_latitude = (
        (at, place) for at, place in _landmark_points() if abs(at[0] - point[0]) < 0.01
    )
    return [place for at, place in same_latitude if distance_km(point, at) < AT_LANDMARK_KM][:1]


@cache
def _landmark_points() -> list[tuple[Point, Place]]:
    return [
        (reading.place.point, reading.place) for _, reading in _landmarks() if reading.place.point
    ]


def _route(
    name: str, kind: PlaceKind, prefectures: list[str], along: Sequence[Point | None]
) -> Place:
    place = Place(name, kind, crosses=tuple(prefectures))
    if len(prefectures) == 1:
        place = Place(name, kind, prefectures[0])
    points = [point for point in along if point]
    if len(points) < 2:
        return place
    lat, lon = (round((min(axis) + max(axis)) / 2, 3) for axis in zip(*points, strict=True))
    reach = round(max(distance_km((lat, lon), point) for point in points), 1)
    return replace(place, lat=lat, lon=lon, reach_km=reach) if reach <= MAX_REACH_KM else place


@lru_cache(maxsize=1_000)
def _line_name(operator_and_line: str) -> str:
    return spelling(_written_line_name(operator_and_line))


def _written_line_name(operator_and_line: str) -> str:
    return _LINE_NUMBER.sub("", normalize("NFKC", operator_and_line).rpartition("/")[2])


def _stem(place: Place, key: str) -> str:
    """The part of its name that has this key, as the place spells it: 茅ヶ崎 of 茅ヶ崎市."""
    start = spelling(place.name).rfind(key)
    return place.name[start : start + len(key)] if start >= 0 else key


def _neighbourhood(name: str, town: Place, namesakes: list[Place]) -> Place:
    """At the station or landmark of its name if the town has one, or else at the town hall."""
    inside = (
        p for p in namesakes if (p.prefecture, p.municipality) == (town.prefecture, town.name)
    )
    site = next(inside, town)
    kind = PlaceKind.NEIGHBOURHOOD
    return Place(name, kind, town.prefecture, town.municipality, site.lat, site.lon)


def _prominence_near(station: Place, towns: list[PlaceCandidate]) -> Prominence:
    prominences = [
        min(town.prominence, Prominence.LANDMARK)
        for town in towns
        if station.point and town.place.point
        if distance_km(station.point, town.place.point) < NAMESAKE_KM
    ]
    return max([Prominence.LOCAL, *prominences])
