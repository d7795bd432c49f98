"""The point and precision of a place that an editor has corrected."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from classifier.signals.places.areas import area_of
from classifier.signals.places.finding import find_places
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Place, PlaceKind, Point
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.incidents.models import Incident, Precision
from newsroom.places.gazetteer import current_gazetteer


def corrected_place(
    incident: Incident, name: str, prefecture: str, point: Point | None
) -> dict[str, Any]:
    """The incident's columns. A point or prefecture that was left as it was follows the name."""
    if prefecture not in PREFECTURES:
        raise ValidationError(_("Choose a prefecture."))
    if point and not (abs(point[0]) <= 90 and abs(point[1]) <= 180):
        raise ValidationError(_("That is no latitude and longitude."))
    name = " ".join(name.split()) or prefecture
    if point and point != (incident.lat, incident.lon):
        precision = Precision.EXACT.value
    elif point and name == incident.place and prefecture in incident.prefectures:
        precision = incident.precision
    else:
        prefecture, point, precision = _look_up(name, prefecture, incident)
    lat, lon = point
    area = area_of([prefecture])
    return {"place": name, "area": area, "lat": lat, "lon": lon, "precision": precision}


def _look_up(name: str, prefecture: str, incident: Incident) -> tuple[str, Point, str]:
    gazetteer = current_gazetteer()
    readings = [
        reading
        for text in (f"{prefecture} {name}", name)
        for place in find_places(text, gazetteer)
        for reading in (place, *place.rivals)
        if reading.point and reading.prefecture and reading.name != prefecture
    ]
    inside = [place for place in readings if place.prefecture == prefecture]
    towns = {place.prefecture for place in readings if place.name in name}
    if not inside and len(towns) == 1:
        [other] = towns
        if prefecture not in incident.prefectures:
            message = _("%(place)s is in %(prefecture)s. Choose that, or give the point.")
            raise ValidationError(message % {"place": name, "prefecture": other})
        prefecture, inside = other, [place for place in readings if place.prefecture == other]
    graded = [(_precision(place, gazetteer), place.point) for place in inside if place.point]
    fallback = (Precision.PREFECTURE, PREFECTURES[prefecture])
    precision, point = max([*graded, fallback], key=lambda pair: list(Precision).index(pair[0]))
    return prefecture, point, precision


def _precision(place: Place, gazetteer: Gazetteer) -> Precision:
    """By the point that it has: a station that no list places stands at its town hall."""
    if place.kind == PlaceKind.PREFECTURE or place.point == PREFECTURES[place.prefecture]:
        return Precision.PREFECTURE
    at_town_hall = any(town.point == place.point for town in gazetteer.municipalities.all())
    is_site = place.kind in (PlaceKind.STATION, PlaceKind.NEIGHBOURHOOD)
    return Precision.NEARBY if is_site and not at_town_hall else Precision.MUNICIPALITY
