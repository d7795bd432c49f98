"""The alerts that an open page announces, and warnings about undelivered ones."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.alerts.messages import with_alerts
from newsroom.alerts.models import (
    Delivery,
    DeliveryKind,
    DeliveryState,
    Destination,
    DestinationKind,
    Outage,
)
from newsroom.jobs.models import Heartbeat

ANNOUNCED_FOR = timedelta(minutes=30)
MAX_ANNOUNCED = 20  # of each kind: urgent, ordinary, outage and recovery
FAILURE_SHOWN_FOR = timedelta(hours=24)


def announced(*, outages: bool) -> list[Delivery]:
    """The most urgent first."""
    new = Q(created_at__gt=timezone.now() - ANNOUNCED_FOR)
    ids = _latest(new, urgent=True, outage=None)
    if outages:
        ids += _latest(outage__in=Outage.objects.filter(ended_at=None))
    ids += _latest(new, urgent=False, outage=None)
    if outages:
        ids += _latest(new, form=DeliveryKind.RECOVERED)
    deliveries = with_alerts(Delivery.objects.all()).in_bulk(ids) if ids else {}
    return [deliveries[id] for id in ids if id in deliveries]


def _latest(*conditions: Q, **fields: object) -> list[int]:
    browsers = Destination.objects.filter(kind=DestinationKind.BROWSER)
    sent = Delivery.objects.filter(destination__in=browsers, state=DeliveryState.SENT)
    ids = sent.filter(*conditions, **fields).values_list("id", flat=True)
    return list(ids.order_by("-id")[:MAX_ANNOUNCED])


def delivery_warnings() -> list[str]:
    now = timezone.now()
    failed = Delivery.objects.exclude(problem="").filter(created_at__gt=now - FAILURE_SHOWN_FOR)
    undelivered = failed.exclude(form=DeliveryKind.TEST)
    warnings = [
        _("Some alerts have not reached “%(name)s”.") % {"name": destination}
        for destination in Destination.objects.filter(id__in=undelivered.values("destination"))
    ]
    # By job: one that is stuck leaves the others of its process running.
    started = set(Heartbeat.objects.filter(part="alerts").values_list("job", flat=True))
    silent = started - set(Heartbeat.objects.alive("alerts").values_list("job", flat=True))
    if "alerts.check" in silent:
        warnings.insert(0, _("No process is checking the alert rules, so no alerts are raised."))
    elif "alerts.send" in silent:
        warnings.insert(0, _("No process is sending alerts, so they reach only the browser."))
    return warnings
