"""What JMA has in force and has lately reported, and the bulletins of one event."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.official.in_force import areas_in_force, grouped, with_bulletins
from newsroom.official.models import OCCURRENCES, OfficialEvent
from newsroom.web.pushing import Topic, pushed

EVENTS_SHOWN = 50
BULLETINS_SHOWN = 50


@role_required(Role.EDITOR)
@require_safe
@vary_on_headers("HX-Request")
@pushed(Topic.BULLETINS, shared=True, every=60)
def events(request: DeskRequest) -> HttpResponse:
    happened = OfficialEvent.objects.filter(kind__in=OCCURRENCES)
    context = {
        "warnings": grouped(with_bulletins(areas_in_force())),
        "events": happened.order_by("-occurred_at")[:EVENTS_SHOWN],
    }
    page = "official/latest.html" if request.htmx else "official/events.html"
    return render(request, page, context)


@role_required(Role.EDITOR)
@require_safe
def event(request: DeskRequest, id: int) -> HttpResponse:
    event = get_object_or_404(OfficialEvent, id=id)
    context = {
        "event": event,
        "title": event.name if event.is_occurrence else event.bulletins.latest().title,
        "warnings": grouped(with_bulletins(areas_in_force().filter(bulletin__event=event))),
        "bulletins": event.bulletins.all()[:BULLETINS_SHOWN],
    }
    return render(request, "official/event.html", context)
