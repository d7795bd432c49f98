"""Telling admins that something has gone quiet: once, and again when it is back.

Any number of processes may report at the same time. Only the one that writes the row tells.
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
    WELL = auto()
    QUIET = auto()
    UNKNOWN = auto()  # as while a source connects, which neither begins an outage nor ends one


@dataclass(frozen=True, slots=True)
class HealthCheck:
    subject: OutageSubject
    name: str
    health: Health
    seen_at: datetime
    host: str = ""


def update_outages(signs: Iterable[HealthCheck]) -> None:
    """Of all that is watched. What no longer is, such as a paused source, ends without a word."""
    going_on = Outage.objects.filter(ended_at=None)
    outages = {(each.subject, each.name, each.host): each for each in going_on}
    for sign in signs:
        outage = outages.pop((sign.subject, sign.name, sign.host), None)
        if sign.health is Health.QUIET and not outage:
            _begin(sign)
        elif sign.health is Health.WELL and outage:
            _end(outage, recovered=True)
    for outage in outages.values():
        _end(outage, recovered=False)


@transaction.atomic
def _begin(sign: HealthCheck) -> None:
    outage, begun = Outage.objects.get_or_create(
        subject=sign.subject,
        name=sign.name,
        host=sign.host,
        ended_at=None,
        defaults={"since": sign.seen_at},
    )
    if begun:
        queue_outage(outage, DeliveryKind.QUIET)


@transaction.atomic
def _end(outage: Outage, *, recovered: bool) -> None:
    ended = Outage.objects.filter(id=outage.pk, ended_at=None).update(ended_at=timezone.now())
    if ended and recovered:
        queue_outage(outage, DeliveryKind.RECOVERED)
