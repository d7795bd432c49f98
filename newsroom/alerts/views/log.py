"""The log of deliveries, and the feed of alerts that open pages watch."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.alerts import emergencies
from newsroom.alerts.browser import announced, delivery_warnings
from newsroom.alerts.history import past_failures
from newsroom.alerts.messages import (
    Message,
    by_importance,
    incident_of,
    message_for,
    stored_message,
    with_alerts,
)
from newsroom.alerts.models import Alert, Delivery, DeliveryState, Emergency
from newsroom.alerts.outbox import next_try_at, paused_until, try_again
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 30


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(Topic.ALERTS, shared=True, every=3)
def log(request: DeskRequest) -> HttpResponse:
    deliveries = Delivery.objects.order_by("-id")
    if undelivered := "undelivered" in request.GET:
        deliveries = deliveries.exclude(problem="")
    page = Paginator(with_alerts(deliveries), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [_row(each) for each in page],
        "undelivered": undelivered,
        "held": Alert.objects.filter(delivery=None).values("incident").distinct().count(),
    }
    return render(request, "alerts/rows.html" if request.htmx else "alerts/log.html", context)


def _row(delivery: Delivery) -> dict[str, object]:
    """One that has not been tried yet shows what would be sent now."""
    stored = stored_message(delivery)
    return {
        "delivery": delivery,
        "message": stored or message_for(delivery),
        "reworded": not stored and delivery.state == DeliveryState.SENT,  # by an older release
        "failures": past_failures(delivery),
        "next_try": next_try_at(delivery),
        "paused_until": paused_until(delivery.destination),
    }


@role_required(Role.EDITOR)
@require_safe
def delivery(request: DeskRequest, id: int) -> HttpResponse:
    """All the incidents of a digest, whose message names only the most important."""
    found = get_object_or_404(with_alerts(Delivery.objects.all()), id=id)
    rows = [(alert, incident_of(alert)) for alert in by_importance(found.alerts.all())]
    context = {"delivery": found, "rows": rows, "message": stored_message(found)}
    return render(request, "alerts/delivery.html", context)


@role_required(Role.EDITOR)
@require_POST
def acknowledge(request: DeskRequest, id: int) -> HttpResponse:
    found = get_object_or_404(Delivery, id=id)
    emergencies.acknowledge(Emergency.objects.filter(deliveries=found), request.user)
    return HttpResponse() if request.htmx else redirect("alerts:log")


@role_required(Role.EDITOR)
@require_POST
def retry(request: DeskRequest, id: int) -> HttpResponse:
    destination = get_object_or_404(Delivery, id=id).destination
    if try_again(Q(id=id)) and (until := paused_until(destination)):
        message = _("The service has asked for a pause, so the next try is at %(time)s.")
        messages.info(request, message % {"time": f"{timezone.localtime(until):%H:%M:%S}"})
    return redirect("alerts:log")


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(Topic.ALERTS, shared=True, every=3)
def feed(request: DeskRequest) -> HttpResponse:
    """Each browser remembers which it has announced and dismissed. Only admins get outages."""
    return JsonResponse(_announcements(outages=request.user.is_admin))


def _announcements(*, outages: bool) -> dict[str, object]:
    alerts = [
        _announcement(each, message)
        for each in announced(outages=outages)
        if (message := message_for(each))
    ]
    return {"alerts": alerts, "troubles": delivery_warnings()}


def _announcement(delivery: Delivery, message: Message) -> dict[str, object]:
    by = delivery.emergency and delivery.emergency.acknowledged_by
    waits = delivery.emergency and not by
    title = _("Acknowledged by %(editor)s · %(title)s") % {"editor": by, "title": message.title}
    return {
        # With the time, since another desk on this port has used the same ids.
        "key": f"{delivery.pk}-{delivery.created_at.timestamp():.0f}",
        "title": title if by else message.title,
        "lines": message.lines,
        "url": message.path,
        "urgent": delivery.urgent and not by,
        "silent": bool(by),
        "acknowledge": reverse("alerts:acknowledge", args=[delivery.pk]) if waits else "",
    }
