"""The alerts that an open page announces, and warnings about undelivered ones."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.alerts.emergencies import OPEN_FOR, unacknowledged
from newsroom.alerts.messages import with_alerts
from newsroom.alerts.models import (
    Delivery,
    DeliveryKind,
    DeliveryState,
    Destination,
    DestinationKind,
    Outage,
)
from newsroom.jobs.clock import recent
from newsroom.jobs.models import Heartbeat

ANNOUNCED_FOR = timedelta(minutes=30)
ACKNOWLEDGED_SHOWN_FOR = timedelta(minutes=1)
MAX_ANNOUNCED = 20  # of each kind: ordinary, outage and recovery
MAX_URGENT_ANNOUNCED = 200
FAILURE_SHOWN_FOR = timedelta(hours=24)


def announced(*, outages: bool) -> list[Delivery]:
    """The most urgent first."""
    new = Q(created_at__gt=timezone.now() - ANNOUNCED_FOR)
    ids = _latest(emergency__in=unacknowledged(), most=MAX_URGENT_ANNOUNCED)
    if outages:
        ids += _latest(outage__in=Outage.objects.filter(ended_at=None))
    acknowledged = recent("emergency__acknowledged_at", ACKNOWLEDGED_SHOWN_FOR)
    shown = (new & Q(emergency=None)) | acknowledged
    ids += _latest(shown, recent("created_at", OPEN_FOR), outage=None)
    if outages:
        ids += _latest(new, form=DeliveryKind.RECOVERED)
    deliveries = with_alerts(Delivery.objects.all()).in_bulk(ids) if ids else {}
    return [deliveries[id] for id in ids if id in deliveries]


def _latest(*conditions: Q, most: int = MAX_ANNOUNCED, **fields: object) -> list[int]:
    browsers = Destination.objects.filter(kind=DestinationKind.BROWSER)
    sent = Delivery.objects.filter(destination__in=browsers, state=DeliveryState.SENT)
    ids = sent.filter(*conditions, **fields).values_list("id", flat=True)
    return list(ids.order_by("-id")[:most])


def delivery_warnings() -> list[str]:
    now = timezone.now()
    failed = Delivery.objects.exclude(problem="").filter(created_at__gt=now - FAILURE_SHOWN_FOR)
    undelivered = failed.exclude(form=DeliveryKind.TEST)
    warnings = [
        _("Some alerts have not reached “%(name)s”.") % {"name": destination}
        for destination in Destination.objects.filter(id__in=undelivered.values("destination"))
    ]
    # By job: one that is stuck leaves the others of its process running.
    alive = Heartbeat.objects.alive("alerts").values("job")
    stuck = Heartbeat.objects.filter(part="alerts").exclude(job__in=alive)
    silent = set(stuck.values_list("job", flat=True))
    if "alerts.check" in silent:
        warnings.insert(0, _("No process is checking the alert rules, so no alerts are raised."))
    elif "alerts.send" in silent:
        warnings.insert(0, _("No process is sending alerts, so they reach only the browser."))
    return warnings
