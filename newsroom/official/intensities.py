"""The official intensity in each municipality, and where it is strong yet nobody has posted."""

from collections.abc import Iterable

from classifier.signals.places.municipalities import WARD
from newsroom.incidents.disaster_counts import disaster_reports
from newsroom.incidents.models import Disaster
from newsroom.official.models import Area, Intensity, OfficialEvent

Municipality = tuple[str, str]  # prefecture and name


def strongest_areas(events: Iterable[OfficialEvent]) -> dict[Municipality, Area]:
    """Strongest first. Until JMA lists municipalities, the names are those of its regions."""
    areas = [area for event in events for area in event.shaken_areas().order_by("id")]
    strongest: dict[Municipality, Area] = {}
    for area in sorted(areas, key=lambda area: -(area.intensity or 0)):
        strongest.setdefault((area.prefecture, area.place), area)
    return strongest


def by_municipality(disaster: Disaster) -> dict[Municipality, Intensity]:
    """The highest of all its quakes. A city with wards, and a prefecture as "", have theirs too."""
    found: dict[Municipality, Intensity] = {}
    for (prefecture, name), area in strongest_areas(disaster.official_events.all()).items():
        for place in (name, city_of(name), ""):
            found.setdefault((prefecture, place), Intensity(area.intensity or 1))
    return found


def silent_areas(disaster: Disaster) -> list[Area]:
    """Those with 5-lower or more and no first-hand report, strongest first."""
    heard = set(disaster_reports(disaster).values_list("prefecture", "municipality").distinct())
    prefectures = {prefecture for prefecture, _ in heard}
    return [
        area
        for place, area in strongest_areas(disaster.official_events.all()).items()
        if (area.intensity or 0) >= Intensity.FIVE_LOWER
        and (place not in heard if area.municipality else area.prefecture not in prefectures)
    ]


def city_of(municipality: str) -> str:
    """仙台市 for 仙台市青葉区, and any other municipality itself."""
    ward = WARD.fullmatch(municipality)
    return ward[1] if ward else municipality
