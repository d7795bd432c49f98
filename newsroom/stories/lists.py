"""The list of incidents, its map, the shift handover and the desk's prefectures."""

from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from classifier.signals.places.prefectures import PREFECTURES, short_name
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.forms import PAGE
from newsroom.incidents.handover import handover
from newsroom.incidents.models import Incident
from newsroom.incidents.region import RegionFilter, desk_prefectures, set_desk_prefectures
from newsroom.stories.forms import IncidentFilterForm, RegionForm
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 40
LANE_SIZE = 8
MAX_PINS = 500


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.INCIDENTS, shared=True)
def home(request: DeskRequest) -> HttpResponse:
    """The stories. With filters in its address, it stands for the list of posts."""
    if request.GET:
        return redirect(f"{reverse('desk:ranked')}?{request.GET.urlencode()}")
    return _list(request, large_map=False)


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.INCIDENTS, shared=True)
def ranked(request: DeskRequest) -> HttpResponse:
    return _list(request, large_map=False)


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.INCIDENTS, shared=True)
def large_map(request: DeskRequest) -> HttpResponse:
    return _list(request, large_map=True)


@never_cache
@vary_on_headers("HX-Request")
def _list(request: DeskRequest, *, large_map: bool) -> HttpResponse:
    form, ours = IncidentFilterForm(request.GET), desk_prefectures()
    try:
        context = _rows(form, PAGE.clean(request.GET.get("page")) or 1, regional=bool(ours))
    except ValidationError as error:
        context = {"errors": error.messages}
    if request.htmx:
        return render(request, "incidents/rows.html", context)
    context |= {"form": form, "ours": ours, "map": map_settings(ours), "large_map": large_map}
    return render(request, "incidents/list.html", context)


def _rows(form: IncidentFilterForm, page: int, *, regional: bool) -> dict[str, Any]:
    selection, start = form.selection(), (page - 1) * PAGE_SIZE
    found = list(selection.incidents()[start : start + PAGE_SIZE + 1])
    context = {
        "selection": selection,
        "incidents": found[:PAGE_SIZE],
        "page": page,
        "has_next": len(found) > PAGE_SIZE,
    }
    if regional and selection.where == RegionFilter.OURS:
        unknown = (
            replace(selection, where=RegionFilter.UNKNOWN).incidents().filter(life_at_risk=False)
        )
        context |= {"lane": unknown[:LANE_SIZE], "lane_count": unknown.count()}
    return context


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(Topic.INCIDENTS, shared=True)
def pins(request: DeskRequest) -> JsonResponse:
    try:
        incidents = IncidentFilterForm(request.GET).selection().incidents()
    except ValidationError as error:
        return JsonResponse({"errors": error.messages}, status=400)
    placed = incidents.filter(lat__isnull=False).select_related(None)[:MAX_PINS]
    return JsonResponse({"pins": [pin_of(incident) for incident in placed]})


@role_required(Role.EDITOR)
@require_safe
@never_cache
def shift_handover(request: DeskRequest) -> HttpResponse:
    return render(request, "incidents/handover.html", {"handover": handover()})


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "HEAD", "POST"])
def region(request: DeskRequest) -> HttpResponse:
    given = request.POST if request.method == "POST" else None
    form = RegionForm(given, initial={"prefectures": desk_prefectures()})
    if not form.save_if_current(lambda: set_desk_prefectures(form.cleaned_data["prefectures"])):
        return render(request, "incidents/region.html", {"form": form})
    messages.success(request, _("The desk's prefectures are saved."))
    return redirect("incidents:list")


# These labels are shown first where the map has no room for all.
PRIORITY_LABELS = ("東京都", "大阪府", "愛知県", "福岡県", "宮城県", "広島県")


def map_settings(prefectures: list[str]) -> dict[str, Any]:
    """For a map that starts on `prefectures`, or on the whole country."""
    return {
        "tiles": settings.MAP_TILES,
        "credit": settings.MAP_CREDIT,
        "creditUrl": settings.MAP_CREDIT_URL,
        "landmarks": {
            short_name(name): PREFECTURES[name] for name in (*PRIORITY_LABELS, *PREFECTURES)
        },
        "home": [PREFECTURES[name] for name in prefectures or PREFECTURES],
    }


def pin_of(incident: Incident) -> dict[str, Any]:
    return {
        "id": incident.pk,
        "point": [incident.lat, incident.lon],
        "headline": incident.headline,
        "url": incident.get_absolute_url(),
        "witnesses": incident.witnesses,
        "urgent": incident.life_at_risk,
    }
