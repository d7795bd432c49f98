"""What a disaster's posts say of each municipality, and who waits for rescue."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, F, Q, QuerySet
from django.db.models.lookups import GreaterThan

from classifier.labels import Harm, Importance
from newsroom.incidents.models import Disaster, Incident, IncidentQuerySet, Report
from newsroom.incidents.tally import FIRST_HAND
from newsroom.posts.choices import damage_bits, damage_tags

FELT_ONLY = Q(damage=0, harm="", life_at_risk=False, importance__in=["", Importance.ROUTINE])


@dataclass(slots=True)
class MunicipalityCounts:
    """Of first-hand posts. A name is empty where the posts do not give it."""

    prefecture: str
    municipality: str
    reports: int = 0
    harm: Counter[str] = field(default_factory=Counter)
    damage: Counter[str] = field(default_factory=Counter)


def disaster_reports(disaster: Disaster) -> QuerySet[Report]:
    return Report.objects.filter(incident__disaster=disaster, standing__in=FIRST_HAND)


def with_damage(tag: str) -> Q:
    return Q(GreaterThan(F("damage").bitand(damage_bits([tag])), 0))


def municipality_counts(disaster: Disaster) -> list[MunicipalityCounts]:
    """The worst first, and those with no municipality last."""
    cells = disaster_reports(disaster).values_list("prefecture", "municipality", "harm", "damage")
    towns: dict[tuple[str, str], MunicipalityCounts] = {}
    for prefecture, name, harm, damage, reports in cells.annotate(Count("id")):
        town = towns.setdefault((prefecture, name), MunicipalityCounts(prefecture, name))
        town.reports += reports
        town.harm.update({harm: reports} if harm else {})
        town.damage.update(dict.fromkeys(damage_tags(damage), reports))
    return sorted(towns.values(), key=_worst_first)


def _worst_first(town: MunicipalityCounts) -> tuple[object, ...]:
    counts = (town.harm[Harm.IN_DANGER], town.harm[Harm.HURT], town.damage.total(), town.reports)
    unknown = (not town.municipality, not town.prefecture)
    return *unknown, *(-count for count in counts), town.prefecture, town.municipality


def rescues(disaster: Disaster) -> IncidentQuerySet:
    found = Incident.objects.listed().filter(disaster=disaster, life_at_risk=True)
    return found.select_related("best_post", "assignee").defer("profile").order_by("-rank", "-id")
