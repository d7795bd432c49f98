"""Chooses among the readings of a name by the other names in the post, or leaves it ambiguous."""

import re
from collections.abc import Sequence
from dataclasses import replace

from classifier.signals.places.gazetteer import PlaceCandidate, Prominence
from classifier.signals.places.mentions import Mention
from classifier.signals.places.place import Place, PlaceKind, distance_km

NEAR_KM = 25
MAX_RIVALS = 12
_WRITER_IS_THERE = re.compile(r"です|に(?:い|居|住んで)ま?す|在住")
_ROUTE_KINDS = (PlaceKind.LINE, PlaceKind.ROAD)


def disambiguate(mentions: Sequence[Mention], text: str, geotag: Place | None) -> list[Place]:
    """One place for each mention, with the span of the mention."""
    likeliest = [_most_prominent(mention.readings) for mention in mentions]
    homes = [mention for mention in mentions if _WRITER_IS_THERE.match(text, mention.end)]
    places = []
    for index, (mention, readings) in enumerate(zip(mentions, likeliest, strict=True)):
        clues = [
            others[0]
            for other, others in enumerate(likeliest)
            if len(others) == 1 and other != index and others != readings
        ]
        local = bool(homes) and mention not in homes
        if geotag:
            clues.append(PlaceCandidate(geotag, Prominence.LANDMARK))
        readings = _best_supported(mention.readings, readings, clues, local=local)
        place, name = readings[0].place, text[mention.start : mention.end]
        if not mention.is_address and _is_contradicted(readings[0], mention.readings, clues):
            place = _unsettled_place(name, [r.place for r in readings])
        elif len(readings) > 1:
            place = _ambiguous_place(name, [r.place for r in readings])
        places.append(replace(place, start=mention.start, end=mention.end))
    return places


def _most_prominent(readings: Sequence[PlaceCandidate]) -> list[PlaceCandidate]:
    """A town and the station that is named after it count as one."""
    prominence = max(reading.prominence for reading in readings)
    prominent = [reading for reading in readings if reading.prominence == prominence]
    towns = [r.place for r in prominent if r.place.kind is PlaceKind.MUNICIPALITY]
    return [
        reading
        for reading in prominent
        if reading.place in towns or not any(_km(reading.place, t) < NEAR_KM / 2 for t in towns)
    ]


def _best_supported(
    readings: Sequence[PlaceCandidate],
    prominent: list[PlaceCandidate],
    clues: list[PlaceCandidate],
    *,
    local: bool,
) -> list[PlaceCandidate]:
    """`local` is whether the writer says where they are: in 福岡です, 赤坂 is Fukuoka's."""
    if not clues or len(readings) == 1:
        return prominent
    # 福島駅 is in Osaka if the post is. A bare 福島 is not, since posts so often name far places.
    # But with a line or road, the names are of places along it.
    routes = [clue.place.prefectures for clue in clues if clue.place.kind in _ROUTE_KINDS]
    off_route = routes and not any(
        r.place.prefectures & route for r in prominent for route in routes
    )
    famous = Prominence.PREFECTURE if local else Prominence.CITY
    any_reading = off_route or prominent[0].prominence < famous
    candidates = [r for r in readings if any_reading or r in prominent or r.explicit]
    support = [sum(_support(reading, clue) for clue in clues) for reading in candidates]
    best = max(support)
    return _most_prominent([r for r, s in zip(candidates, support, strict=True) if s == best])


def _is_contradicted(
    chosen: PlaceCandidate, readings: Sequence[PlaceCandidate], clues: list[PlaceCandidate]
) -> bool:
    """Whether a guess at a small place lies far from all the other places in the post."""
    is_guess = chosen.prominence is Prominence.NEIGHBOURHOOD or (
        chosen.prominence is Prominence.LOCAL and len(readings) > 1
    )
    firm = [c for c in clues if c.prominence > Prominence.NEIGHBOURHOOD and c.place.prefectures]
    return is_guess and bool(firm) and not any(_support(chosen, clue) for clue in firm)


def _support(reading: PlaceCandidate, clue: PlaceCandidate) -> int:
    kinds = {reading.place.kind, clue.place.kind}
    if kinds == {PlaceKind.LINE, PlaceKind.STATION} and reading.lines & clue.lines:
        return 3
    near = PlaceKind.PREFECTURE not in kinds and _km(reading.place, clue.place) < NEAR_KM
    return near + bool(reading.place.prefectures & clue.place.prefectures)


def _unsettled_place(name: str, rivals: list[Place]) -> Place:
    # A name that hundreds of places share says nothing, and listing a few would mislead.
    return Place(name, rivals[0].kind, rivals=tuple(rivals) if len(rivals) <= MAX_RIVALS else ())


def _ambiguous_place(name: str, rivals: list[Place]) -> Place:
    first = rivals[0]
    same_prefecture = all(rival.prefecture == first.prefecture for rival in rivals)
    same_town = same_prefecture and all(r.municipality == first.municipality for r in rivals)
    place = replace(
        _unsettled_place(name, rivals),
        prefecture=first.prefecture if same_prefecture else "",
        municipality=first.municipality if same_town else "",
    )
    in_one_town = same_town and first.municipality
    if in_one_town or all(_km(first, rival) < NEAR_KM / 2 for rival in rivals):
        return replace(place, lat=first.lat, lon=first.lon)
    return place


def _km(one: Place, other: Place) -> float:
    return distance_km(one.point, other.point) if one.point and other.point else float("inf")
