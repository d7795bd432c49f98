"""The prefectures that a regional desk covers, and the filter that follows from them."""

from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import Exists, F, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThan
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.areas import area_of, prefectures_in
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.db.prepared import prepared
from newsroom.incidents.models import Region


class RegionFilter(models.TextChoices):
    OURS = "ours", _("Our prefectures")
    UNKNOWN = "unknown", _("Place unknown")
    ANYWHERE = "anywhere", _("Anywhere")


WHERE_CHOICES = [*RegionFilter.choices, *((name, name) for name in PREFECTURES)]


def desk_prefectures() -> list[str]:
    """Empty for a national desk."""
    return prefectures_in(next((area for (area,) in _areas()), 0))


@prepared
def _areas() -> QuerySet[Any]:
    return Region.objects.values_list("area")


def set_desk_prefectures(prefectures: Iterable[str]) -> None:
    Region.objects.update_or_create(pk=1, defaults={"area": area_of(prefectures)})


def within(prefectures: Iterable[str]) -> Q:
    """For posts and for incidents."""
    return overlaps(area_of(prefectures))


def located(where: str) -> Q:
    """For posts and for incidents. `where` is a `RegionFilter` or a prefecture."""
    if where == RegionFilter.UNKNOWN:
        return Q(area=0)
    if where in PREFECTURES:
        return within([where])
    if where == RegionFilter.OURS:
        ours = Region.objects.filter(area__gt=0).values("area")
        # A life at risk that could be here must not wait in a side lane.
        return Q(~Exists(ours)) | overlaps(Subquery(ours)) | Q(area=0, life_at_risk=True)
    return Q()


def overlaps(area: int | Subquery) -> Q:
    return Q(GreaterThan(F("area").bitand(area), 0))
