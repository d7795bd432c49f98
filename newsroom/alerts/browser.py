"""The deliveries that an open page should announce."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.alerts.messages import with_alerts
from newsroom.alerts.models import (
    Cursor,
    Delivery,
    DeliveryKind,
    DeliveryState,
    Destination,
    DestinationKind,
    Outage,
)
from newsroom.db.prepared import prepared

ANNOUNCED_FOR = timedelta(minutes=30)
MOST_ANNOUNCED = 20  # of those with a life at risk, and again of the rest


def announced(*, outages: bool) -> list[Delivery]:
    """The most pressing first."""
    since = timezone.now() - ANNOUNCED_FOR
    urgent, others = _of_incidents(since, True), _of_incidents(since, False)
    ids = [*urgent, *_of_outages(), *others, *_of_recoveries(since)] if outages else urgent + others
    if not ids:  # as for most polls, which would otherwise pay for building the query
        return []
    deliveries = with_alerts(Delivery.objects.all()).in_bulk(ids)
    return [deliveries[id] for id in ids if id in deliveries]


@prepared
def _of_incidents(since: datetime, urgent: bool) -> QuerySet[Delivery, int]:
    return _latest(created_at__gt=since, urgent=urgent, outage=None)


@prepared
def _of_outages() -> QuerySet[Delivery, int]:
    return _latest(outage__in=Outage.objects.filter(ended_at=None))


@prepared
def _of_recoveries(since: datetime) -> QuerySet[Delivery, int]:
    return _latest(created_at__gt=since, form=DeliveryKind.RECOVERED)


def _latest(**conditions: object) -> QuerySet[Delivery, int]:
    browsers = Destination.objects.filter(kind=DestinationKind.BROWSER)
    sent = Delivery.objects.filter(destination__in=browsers, state=DeliveryState.SENT, **conditions)
    return sent.order_by("-created_at").values_list("id", flat=True)[:MOST_ANNOUNCED]


SILENT_AFTER = timedelta(seconds=60)
FAILURE_SHOWN_FOR = timedelta(hours=24)


def delivery_warnings() -> list[str]:
    now = timezone.now()
    troubled = Delivery.objects.exclude(problem="").filter(created_at__gt=now - FAILURE_SHOWN_FOR)
    undelivered = troubled.exclude(form=DeliveryKind.TEST)
    troubles = [
        _("Some alerts have not reached “%(name)s”.") % {"name": destination}
        for destination in Destination.objects.filter(id__in=undelivered.values("destination"))
    ]
    if Cursor.objects.filter(seen_at__lt=now - SILENT_AFTER).exists():
        troubles.insert(0, _("No process is checking the alert rules, so no alerts are raised."))
    return troubles
