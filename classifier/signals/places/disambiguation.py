"""Chooses among the readings of a name by the other names in the post, or declines to."""

from collections.abc import Sequence
from dataclasses import replace

from classifier.signals.places.gazetteer import PlaceCandidate, Prominence
from classifier.signals.places.mentions import Mention
from classifier.signals.places.place import Place, PlaceKind, distance_km

NEAR_KM = 25
MAX_RIVALS = 12
_TRAVELLED = (PlaceKind.LINE, PlaceKind.ROAD)


def disambiguate(mentions: Sequence[Mention], text: str, geotag: Place | None) -> list[Place]:
    """One place for each mention, with the span of the mention."""
    likeliest = [_most_famous(mention.readings) for mention in mentions]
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
            place = _unsettled(text[mention.start : mention.end], [r.place for r in readings])
        places.append(replace(place, start=mention.start, end=mention.end))
    return places


def _most_famous(readings: Sequence[PlaceCandidate]) -> list[PlaceCandidate]:
    """A town and the station that is named after it count as one."""
    fame = max(reading.fame for reading in readings)
    famous = [reading for reading in readings if reading.fame == fame]
    towns = [r.place for r in famous if r.place.kind is PlaceKind.MUNICIPALITY]
    return [
        reading
        for reading in famous
        if reading.place in towns or not any(_km(reading.place, t) < NEAR_KM / 2 for t in towns)
    ]


def _best_supported(
    every: Sequence[PlaceCandidate], famous: list[PlaceCandidate], clues: list[PlaceCandidate]
) -> list[PlaceCandidate]:
    if not clues or len(every) == 1:
        return famous
    # 福島駅 is in Osaka if the post is. A bare 福島 is not, since posts so often name far places.
    # But with a line or road, the names are of places along it.
    routed = [clue.place.prefectures for clue in clues if clue.place.kind in _TRAVELLED]
    astray = routed and not any(r.place.prefectures & route for r in famous for route in routed)
    contenders = [r for r in every if astray or r in famous or r.spelt_out]
    support = [sum(_support(reading, clue) for clue in clues) for reading in contenders]
    best = max(support)
    return _most_famous([r for r, s in zip(contenders, support, strict=True) if s == best])


def _support(reading: PlaceCandidate, clue: PlaceCandidate) -> int:
    kinds = {reading.place.kind, clue.place.kind}
    if kinds == {PlaceKind.LINE, PlaceKind.STATION} and reading.lines & clue.lines:
        return 3
    near = PlaceKind.PREFECTURE not in kinds and _km(reading.place, clue.place) < NEAR_KM
    return near + bool(reading.place.prefectures & clue.place.prefectures)


def _unsettled(name: str, rivals: list[Place]) -> Place:
    first = rivals[0]
    same_prefecture = all(rival.prefecture == first.prefecture for rival in rivals)
    same_town = same_prefecture and all(r.municipality == first.municipality for r in rivals)
    place = Place(
        name,
        first.kind,
        prefecture=first.prefecture if same_prefecture else "",
        municipality=first.municipality if same_town else "",
        # A name that hundreds of places have tells nothing, and a few of them would mislead.
        rivals=tuple(rivals) if len(rivals) <= MAX_RIVALS else (),
    )
    together = same_town and first.municipality
    if together or all(_km(first, rival) < NEAR_KM / 2 for rival in rivals):
        return replace(place, lat=first.lat, lon=first.lon)
    return place


def _km(one: Place, other: Place) -> float:
    return distance_km(one.point, other.point) if one.point and other.point else float("inf")
