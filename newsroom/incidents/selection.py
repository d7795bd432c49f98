"""Which incidents a list, a map, an export or the API shows."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.incidents.models import Incident, IncidentQuerySet, Status
from newsroom.incidents.region import RegionFilter, located
from newsroom.posts.choices import importances_from


class Shown(models.TextChoices):
    QUEUE = "queue", pgettext_lazy("incidents", "Waiting")
    FOLLOW_UPS = "follow_ups", _("Follow-ups")
    SNOOZED = "snoozed", pgettext_lazy("incidents", "Snoozed")
    OPEN = "open", pgettext_lazy("incidents", "Open")
    ALL = "all", _("All")


STATUS_CHOICES = [*Shown.choices, *Status.choices]
_SHOWN: dict[str, Callable[[IncidentQuerySet], IncidentQuerySet]] = {
    Shown.QUEUE: IncidentQuerySet.queued,
    Shown.FOLLOW_UPS: IncidentQuerySet.follow_ups,
    Shown.SNOOZED: IncidentQuerySet.snoozed,
    Shown.OPEN: IncidentQuerySet.open,
}


@dataclass(frozen=True, slots=True)
class IncidentSelection:
    """With no argument: every incident."""

    status: str = Shown.ALL  # or a `Status`
    where: str = RegionFilter.ANYWHERE  # or a prefecture
    category: str = ""
    hours: int = 0  # since its last post or action; 0 is no limit
    assignee: int | None = None
    importance: str = ""  # the lowest
    disaster: int | None = None

    def incidents(self) -> IncidentQuerySet:
        """Highest rank first."""
        every = Incident.objects
        found = _SHOWN.get(self.status, IncidentQuerySet.listed)(every.all())
        if self.status in Status.values:
            found = found.filter(status=self.status)
        if self.category:
            found = found.filter(category=self.category)
        if self.assignee:
            found = found.filter(assignee=self.assignee)
        if self.importance:
            found = found.filter(importance__in=importances_from(self.importance))
        if self.disaster:
            found = found.filter(disaster=self.disaster)
        if self.hours:
            # As a subquery, or a quiet day would walk the ranks of every year before it.
            since = timezone.now() - timedelta(hours=self.hours)
            found = found.filter(id__in=every.filter(active_at__gte=since).values("id"))
        shown = found.filter(located(self.where)).select_related("best_post", "assignee")
        return shown.defer("profile").order_by("-rank", "-id")
