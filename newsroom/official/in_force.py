"""The warnings that are in force: everywhere, and where an incident is."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from newsroom.incidents.models import Incident
from newsroom.official.area_codes import municipalities
from newsroom.official.intensities import city_of
from newsroom.official.models import Area, Bulletin

# An incident that has been quiet for longer shows the warnings of its own time, not today's.
AFTER_LAST_POST = timedelta(hours=12)


@dataclass(frozen=True, slots=True)
class WarningInForce:
    bulletin: Bulletin
    name: str  # JMA's
    level: int
    areas: list[Area]

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(area.label for area in self.areas))


def areas_in_force() -> QuerySet[Area]:
    return Area.objects.filter(level__isnull=False, bulletin__expires_at__gt=timezone.now())


def areas_during(incident: Incident) -> QuerySet[Area]:
    until = incident.last_at + AFTER_LAST_POST
    return Area.objects.filter(
        level__isnull=False,
        bulletin__issued_at__lte=until,
        bulletin__expires_at__gt=min(until, timezone.now()),
    )


def warnings_on(incident: Incident) -> list[WarningInForce]:
    """Those of its municipalities, or of its prefectures if it is placed no better."""
    areas = list(with_bulletins(areas_during(incident).filter(prefecture__in=incident.prefectures)))
    if areas and not incident.official and (towns := _municipalities(incident)):
        areas = [area for area in areas if any(covers(area, *town) for town in towns)]
    return grouped(areas)


def covers(area: Area, prefecture: str, municipality: str) -> bool:
    """A city and one of its wards count as the same place."""
    ours = area.municipality
    return area.prefecture == prefecture and (
        not (ours and municipality)
        or ours in (municipality, city_of(municipality))
        or city_of(ours) == municipality
    )


def with_bulletins(areas: QuerySet[Area]) -> QuerySet[Area]:
    return areas.prefetch_related("bulletin__event").order_by("id")


def grouped(areas: Iterable[Area]) -> list[WarningInForce]:
    """The highest level first, and then the latest."""
    warnings: dict[tuple[int, str], WarningInForce] = {}
    for area in areas:
        new = WarningInForce(area.bulletin, area.warning, area.level or 0, [])
        warnings.setdefault((area.bulletin_id, area.warning), new).areas.append(area)
    return sorted(
        warnings.values(), key=lambda each: (each.level, each.bulletin.issued_at), reverse=True
    )


def _municipalities(incident: Incident) -> set[tuple[str, str]]:
    if incident.pinned:  # the editor's place overrules those of its posts
        towns = {(prefecture, city_of(name)) for prefecture, name in municipalities().values()}
        ours = incident.prefectures
        return {town for town in towns if town[0] in ours and town[1] in incident.place}
    reports = incident.reports.filter(prefecture__in=incident.prefectures).exclude(municipality="")
    return set(reports.values_list("prefecture", "municipality").distinct())
