"""Chooses among the readings of a name by the other names in the post, or leaves it ambiguous."""

from collections.abc import Sequence
from dataclasses import replace

from classifier.signals.places.gazetteer import PlaceCandidate, Prominence
from classifier.signals.places.mentions import Mention
from classifier.signals.places.place import Place, PlaceKind, distance_km

NEAR_KM = 25
MAX_RIVALS = 12
_ROUTE_KINDS = (PlaceKind.LINE, PlaceKind.ROAD)


def disambiguate(mentions: Sequence[Mention], text: str, geotag: Place | None) -> list[Place]:
    """One place for each mention, with the span of the mention."""
    likeliest = [_most_prominent(mention.readings) for mention in mentions]
    places = []
    for index, (mention, readings) in enumerate(zip(mentions, likeliest, strict=True)):
        clues = [
            others[0]
            for other, others in enumerate(likeliest)
            if len(others) == 1 and other != index and others != readings
        ]
        if geotag:
            clues.append(PlaceCandidate(geotag, Prominence.LANDMARK))
        readings = _best_supported(mention.readings, readings, clues)
        place = readings[0].place
        if len(readings) > 1:
            place = _ambiguous_place(text[mention.start : mention.end], [r.place for r in readings])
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
    readings: Sequence[PlaceCandidate], prominent: list[PlaceCandidate], clues: list[PlaceCandidate]
) -> list[PlaceCandidate]:
    if not clues or len(readings) == 1:
        return prominent
    # 福島駅 is in Osaka if the post is. A bare 福島 is not, since posts so often name far places.
    # But with a line or road, the names are of places along it.
    routes = [clue.place.prefectures for clue in clues if clue.place.kind in _ROUTE_KINDS]
    off_route = routes and not any(
        r.place.prefectures & route for r in prominent for route in routes
    )
    candidates = [r for r in readings if off_route or r in prominent or r.explicit]
    support = [sum(_support(reading, clue) for clue in clues) for reading in candidates]
    best = max(support)
    return _most_prominent([r for r, s in zip(candidates, support, strict=True) if s == best])


def _support(reading: PlaceCandidate, clue: PlaceCandidate) -> int:
    kinds = {reading.place.kind, clue.place.kind}
    if kinds == {PlaceKind.LINE, PlaceKind.STATION} and reading.lines & clue.lines:
        return 3
    near = PlaceKind.PREFECTURE not in kinds and _km(reading.place, clue.place) < NEAR_KM
    return near + bool(reading.place.prefectures & clue.place.prefectures)


def _ambiguous_place(name: str, rivals: list[Place]) -> Place:
    first = rivals[0]
    same_prefecture = all(rival.prefecture == first.prefecture for rival in rivals)
    same_town = same_prefecture and all(r.municipality == first.municipality for r in rivals)
    place = Place(
        name,
        first.kind,
        prefecture=first.prefecture if same_prefecture else "",
        municipality=first.municipality if same_town else "",
        # A name that hundreds of places share says nothing, and listing a few would mislead.
        rivals=tuple(rivals) if len(rivals) <= MAX_RIVALS else (),
    )
    in_one_town = same_town and first.municipality
    if in_one_town or all(_km(first, rival) < NEAR_KM / 2 for rival in rivals):
        return replace(place, lat=first.lat, lon=first.lon)
    return place


def _km(one: Place, other: Place) -> float:
    return distance_km(one.point, other.point) if one.point and other.point else float("inf")
