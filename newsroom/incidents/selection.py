"""Which incidents a list, a map, an export or the API shows."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.incidents.models import Incident, IncidentQuerySet, Status
from newsroom.incidents.region import RegionFilter, located


class Shown(models.TextChoices):
    OPEN = "open", pgettext_lazy("incidents", "Open")
    ALL = "all", _("All")


STATUS_CHOICES = [*Shown.choices, *Status.choices]


@dataclass(frozen=True, slots=True)
class IncidentSelection:
    """With no argument: every incident."""

    status: str = Shown.ALL  # or a `Status`
    where: str = RegionFilter.ANYWHERE  # or a prefecture
    category: str = ""
    hours: int = 0  # since it last received a post or an action; 0 is no limit
    assignee: int | None = None

    def incidents(self) -> IncidentQuerySet:
        """Highest rank first."""
        every = Incident.objects
        found = every.open() if self.status == Shown.OPEN else every.listed()
        if self.status in Status.values:
            found = found.filter(status=self.status)
        if self.category:
            found = found.filter(category=self.category)
        if self.assignee:
            found = found.filter(assignee=self.assignee)
        if self.hours:
            # As a subquery, or a quiet day would walk the ranks of every year before it.
            since = timezone.now() - timedelta(hours=self.hours)
            found = found.filter(id__in=every.filter(active_at__gte=since).values("id"))
        shown = found.filter(located(self.where)).select_related("best_post", "assignee")
        return shown.defer("profile").order_by("-rank", "-id")
