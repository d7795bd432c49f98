"""Finds a post's places from its text and geotag, and ranks them."""

import re
from dataclasses import replace

from classifier.signals.places.disambiguation import disambiguate
from classifier.signals.places.gazetteer import Gazetteer, packaged_gazetteer
from classifier.signals.places.mentions import find_mentions
from classifier.signals.places.municipalities import placed_among
from classifier.signals.places.place import Place, PlaceKind, Point, distance_km
from classifier.text.normalise import searchable

MAX_PLACES = 8
IN_TOWN_KM = 3  # any further from the nearest town hall, and a geotag may be in the next town

_PRECISION = {
    PlaceKind.STATION: 4,
    PlaceKind.NEIGHBOURHOOD: 4,
    PlaceKind.MUNICIPALITY: 4,
    PlaceKind.LINE: 2,
    PlaceKind.ROAD: 2,
    PlaceKind.RIVER: 2,
    PlaceKind.PREFECTURE: 1,
}
_HERE_BEFORE = re.compile(r"(?:こちら|ここ|こっち|今|現在|自宅|我が家|うち)[はの、 ]*$")
_HERE_AFTER = re.compile(r"内?(?:で|の自宅|にて|なう|在住|に(?:住んで|い|居)ま?す|付近|周辺|前で)")
_ORIGIN_OR_DESTINATION = re.compile(r"行き?|方面|へ|まで|に向か|発(?!生)|から")
_SOMEONE_ELSES = re.compile(
    r"(?:の|に[はも]?(?:い|居|住んでい?|住ん)る|に住む|在住の)"
    r"(?:実家|家族|親|身内|祖|[父母兄姉弟妹夫妻娘]|息子|主人|友|知[人り]|[人方]|皆|みな)"
)
_OFFSHORE = re.compile(r"(?:[東西南北]{1,2}方)?沖(?!縄)")
_EPICENTRE_BEFORE = re.compile(r"震源地?[はが:、 ]*$")
_EPICENTRE_AFTER = re.compile(r"(?:[東西南北中]{1,2}部)?[がを]?震源")


def find_places(
    text: str, gazetteer: Gazetteer | None = None, geotag: Point | None = None
) -> tuple[Place, ...]:
    """A geotag comes first, and helps to disambiguate the names in the text."""
    gazetteer = gazetteer or packaged_gazetteer()
    tagged = _geotagged(geotag, gazetteer) if geotag else None
    post = searchable(text)
    named = disambiguate(find_mentions(post.text, gazetteer), post.text, tagged)
    named = [place for place in named if not _OFFSHORE.match(post.text, place.end)]
    named = sorted(named, key=lambda place: -_rank_score(place, named, post.text))

    places = {("", ""): tagged} if tagged else {}
    for place in named:
        start, end = post.source_span(place.start, place.end)
        places.setdefault((place.name, place.prefecture), replace(place, start=start, end=end))
    return tuple(places.values())[:MAX_PLACES]


def _geotagged(point: Point, gazetteer: Gazetteer) -> Place:
    around = gazetteer.municipalities.around(point)
    name = around[0].name if around else f"{point[0]:.3f}, {point[1]:.3f}"
    place = placed_among(name, PlaceKind.GEOTAG, point, around)
    in_town = around and distance_km(point, around[0].point or point) < IN_TOWN_KM
    return place if in_town else replace(place, municipality="")


def _is_elsewhere(place: Place, text: str) -> bool:
    """Whether it is an epicentre or someone else's home, rather than where the writer is."""
    return bool(
        _SOMEONE_ELSES.match(text, place.end)
        or _EPICENTRE_AFTER.match(text, place.end)
        or _EPICENTRE_BEFORE.search(text, max(0, place.start - 8), place.start)
    )


def _rank_score(place: Place, named: list[Place], text: str) -> float:
    here = _HERE_BEFORE.search(text, max(0, place.start - 8), place.start)
    corroborated = any(o.name != place.name and o.prefectures & place.prefectures for o in named)
    return (
        (_PRECISION[place.kind] if place.prefectures and not place.rivals else 0)
        + bool(place.point)
        + corroborated
        + 2 * bool(here)
        + bool(_HERE_AFTER.match(text, place.end))
        - 1.5 * bool(_ORIGIN_OR_DESTINATION.match(text, place.end))
        - 3.5 * _is_elsewhere(place, text)
    )
