"""Using the warnings in force to place an incident that its posts leave open."""

from django.db.models import QuerySet

from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Place
from newsroom.incidents.editing import refresh
from newsroom.incidents.models import Incident
from newsroom.incidents.official_facts import PlaceColumns
from newsroom.official.in_force import WarningInForce, areas_during, covers, grouped, with_bulletins
from newsroom.official.models import Area
from newsroom.posts.models import Post

MAX_PREFECTURES = 2  # warnings in more say little about a post that names no place
POSTS_READ = 20
# For each subject, how the codes of the bulletins that warn of it begin.
_WARNED_BY = {
    "flood": ("VPWW55", "VPWW57", "VXKO", "VPBS50"),
    "landslide": ("VPWW55", "VPWW56", "VPBS50"),
    "storm": ("VPWW58", "VPHW51"),
    "snow": ("VPWW58", "VPWW60", "VPBS50"),
}


def settle_places(incidents: QuerySet[Incident]) -> None:
    """Of an ambiguous name's readings, take the only one under a warning. Hold the lock."""
    for incident in incidents.filter(subject__in=_WARNED_BY, merged_into=None).defer("profile"):
        if incident.area.bit_count() > 1 and (place := _only_warned_reading(incident)):
            incident.settled_place = place
            incident.save(update_fields=["settled_place"])
            refresh([incident])


def warnings_that_may_place(incident: Incident) -> list[WarningInForce]:
    """For an incident with no place at all. A suggestion, so it changes no alert or filter."""
    if incident.area or incident.subject not in _WARNED_BY:
        return []
    areas = _warned_areas(incident)
    return grouped(areas) if len({area.prefecture for area in areas}) <= MAX_PREFECTURES else []


def _warned_areas(incident: Incident) -> list[Area]:
    areas = with_bulletins(areas_during(incident))
    return [area for area in areas if area.bulletin.code.startswith(_WARNED_BY[incident.subject])]


def _only_warned_reading(incident: Incident) -> PlaceColumns | None:
    if not (areas := _warned_areas(incident)):
        return None
    posts = Post.objects.filter(report__incident=incident).only("places")[:POSTS_READ]
    warned: set[Place] = {
        reading
        for post in posts
        for place in post.found_places
        if place.name == incident.place
        for reading in place.rivals
        if any(covers(area, reading.prefecture, reading.municipality) for area in areas)
    }
    if len({(place.prefecture, place.municipality) for place in warned}) != 1:
        return None
    place = warned.pop()
    area = area_of([place.prefecture])
    return {"place": place.name, "area": area, "lat": place.lat, "lon": place.lon}
