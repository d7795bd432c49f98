"""Alerting admins once when a source, process or queue stops, and once when it recovers.

Any number of processes may report at the same time. Only the one that writes the row alerts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from django.db import transaction
from django.utils import timezone

from newsroom.alerts.models import DeliveryKind, Outage, OutageSubject
from newsroom.alerts.outbox import queue_outage


class Health(Enum):
    UP = auto()
    DOWN = auto()
    UNKNOWN = auto()  # neither begins an outage nor ends one, as while a source connects


@dataclass(frozen=True, slots=True)
class HealthCheck:
    subject: OutageSubject
    name: str
    health: Health
    seen_at: datetime
    host: str = ""


def update_outages(checks: Iterable[HealthCheck]) -> None:
    """An outage that is no longer checked, such as a paused source's, ends without a message."""
    open_outages = Outage.objects.filter(ended_at=None)
    outages = {(each.subject, each.name, each.host): each for each in open_outages}
    for check in checks:
        outage = outages.pop((check.subject, check.name, check.host), None)
        if check.health is Health.DOWN and not outage:
            _begin(check)
        elif check.health is Health.UP and outage:
            _end(outage, recovered=True)
    for outage in outages.values():
        _end(outage, recovered=False)


@transaction.atomic
def _begin(check: HealthCheck) -> None:
    outage, begun = Outage.objects.get_or_create(
        subject=check.subject,
        name=check.name,
        host=check.host,
        ended_at=None,
        defaults={"since": check.seen_at},
    )
    if begun:
        queue_outage(outage, DeliveryKind.QUIET)


@transaction.atomic
def _end(outage: Outage, *, recovered: bool) -> None:
    ended = Outage.objects.filter(id=outage.pk, ended_at=None).update(ended_at=timezone.now())
    if ended and recovered:
        queue_outage(outage, DeliveryKind.RECOVERED)
