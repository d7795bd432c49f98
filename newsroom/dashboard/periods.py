"""The period that the dashboard covers, in hours or days of the desk's time zone."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

PERIODS = {1: gettext_lazy("24 hours"), 7: gettext_lazy("7 days"), 30: gettext_lazy("30 days")}
DEFAULT_DAYS = 7


@dataclass(frozen=True)
class Period:
    unit: str
    labels: list[str]
    edges: list[datetime]  # one more than there are labels

    @property
    def start(self) -> datetime:
        return self.edges[0]

    @property
    def hourly(self) -> bool:
        return self.edges[1] - self.start == timedelta(hours=1)


def period_of(days: int) -> Period:
    """Up to and including the present hour, or today."""
    hour = timezone.localtime().replace(minute=0, second=0, microsecond=0)
    if days == 1:
        edges = [hour.astimezone(UTC) + timedelta(hours=step) for step in range(-23, 2)]
        return Period(_("Hour"), [f"{timezone.localtime(at):%H:%M}" for at in edges[:-1]], edges)
    edges = [hour.replace(hour=0) + timedelta(days=step) for step in range(1 - days, 2)]
    return Period(_("Day"), [f"{at:%m-%d}" for at in edges[:-1]], edges)
