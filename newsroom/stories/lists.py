"""The list of stories, its map, the shift handover and the desk's prefectures."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import F, Q, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from classifier.labels import Importance
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.forms import PAGE
from newsroom.desk.looks import posts_seen_by
from newsroom.desk.templatetags.triage import state_of
from newsroom.incidents.choices import SUBJECTS
from newsroom.incidents.handover import handover
from newsroom.incidents.models import HEADLINE_FIELDS, Disaster, IncidentQuerySet, Status
from newsroom.incidents.region import RegionFilter, desk_prefectures, set_desk_prefectures
from newsroom.incidents.selection import IncidentSelection, Shown
from newsroom.posts.choices import CATEGORIES
from newsroom.posts.models import Post
from newsroom.stories.forms import LIVE, QUEUE, IncidentFilterForm, RegionForm
from newsroom.stories.maps import MAX_PINS, frame_of, map_context, pin_of
from newsroom.stories.triage import MAX_STORIES
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 100
LANE_SIZE = 8
MAX_DISASTERS = 3
MAX_ROUTINE = MAX_STORIES - PAGE_SIZE - LANE_SIZE  # so that one key can dismiss a whole page
# Delays and tremors that nobody has worked on.
ROUTINE = Q(importance=Importance.ROUTINE, status=Status.NEW, assignee=None, life_at_risk=False)
STATE_FIELDS = ("id", "importance", "harm", "status", "assignee_id", "follow_up")
STRIP_FIELDS = (*STATE_FIELDS, "subject", "category")
ROW_FIELDS = (
    *HEADLINE_FIELDS,
    *STATE_FIELDS,
    *("posts", "witnesses", "with_pictures", "denials", "official_relays", "news_relays"),
    *("doubted", "life_at_risk", "snoozed_until", "last_at"),
)


@role_required(Role.EDITOR)
@require_safe
def home(request: DeskRequest) -> HttpResponse:
    """The stories. With filters in its address, it stands for the list of posts."""
    if request.GET:
        return redirect(f"{reverse('desk:ranked')}?{request.GET.urlencode()}")
    return _list(request, "incidents:list", QUEUE)


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.INCIDENTS, shared=True)
def ranked(request: DeskRequest) -> HttpResponse:
    # What has an assignee has left the queue.
    return _list(request, "incidents:list", LIVE if request.GET.get("assignee") else QUEUE)


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.INCIDENTS, shared=True)
def large_map(request: DeskRequest) -> HttpResponse:
    return _list(request, "incidents:map", LIVE)


@never_cache
@vary_on_headers("HX-Request")
def _list(request: DeskRequest, view: str, defaults: IncidentSelection) -> HttpResponse:
    form, ours = IncidentFilterForm(request.GET, defaults), desk_prefectures()
    context: dict[str, Any] = {"form": form, "path": reverse(view), "ours": ours}
    try:
        selection, page = form.selection(), PAGE.clean(request.GET.get("page")) or 1
    except ValidationError as error:
        context["errors"] = error.messages
    else:
        context |= _rows(selection, page, only_routine="routine" in request.GET)
        if ours and selection.where == RegionFilter.OURS:
            context |= _unknown_lane(selection)
    if request.htmx:
        return render(request, "incidents/rows.html", context)
    context |= {"large_map": view == "incidents:map", "seen": posts_seen_by(request.user)}
    return render(request, "incidents/list.html", context | map_context(frame_of(ours)))


def _rows(selection: IncidentSelection, page: int, *, only_routine: bool) -> dict[str, Any]:
    every, start = selection.incidents(), (page - 1) * PAGE_SIZE
    listed = every.filter(ROUTINE if only_routine else ~ROUTINE)
    found = list(_for_rows(listed)[start : start + PAGE_SIZE + 1])
    queue = replace(QUEUE, where=selection.where).incidents()
    context = {
        "selection": selection,
        "is_queue": selection.status in (Shown.QUEUE, Shown.FOLLOW_UPS),
        "is_narrowed": only_routine or _is_narrowed(selection),
        "disasters": Disaster.objects.open()[:MAX_DISASTERS],
        "incidents": found[:PAGE_SIZE],
        "waiting": queue.count(),
        "page": page,
        "has_next": len(found) > PAGE_SIZE,
        "has_posts": bool(found) or Post.objects.present().exists(),
    }
    if only_routine:
        return context
    routine = every.filter(ROUTINE)
    return context | _routine(routine, routine.values_list(*STRIP_FIELDS, named=True)[:MAX_ROUTINE])


def _is_narrowed(selection: IncidentSelection) -> bool:
    """By a filter that no tab shows."""
    on_a_tab = selection.status in (Shown.QUEUE, Shown.OPEN, Shown.SNOOZED, Shown.ALL)
    return bool(selection.category or selection.importance or selection.disaster) or not on_a_tab


def _routine(routine: IncidentQuerySet, first: QuerySet[Any, Any]) -> dict[str, Any]:
    kinds = dict.fromkeys((each.subject, each.category) for each in first)
    names = (SUBJECTS.get(subject) or CATEGORIES[category] for subject, category in kinds)
    return {
        "routine": first,
        "routine_count": len(first) if len(first) < MAX_ROUTINE else routine.count(),
        "routine_kinds": list(dict.fromkeys(map(str, names))),
        "routine_states": ",".join(map(state_of, first)),
    }


def _unknown_lane(selection: IncidentSelection) -> dict[str, Any]:
    unknown = replace(selection, where=RegionFilter.UNKNOWN).incidents().filter(life_at_risk=False)
    return {"lane": _for_rows(unknown.exclude(ROUTINE))[:LANE_SIZE], "lane_count": unknown.count()}


def _for_rows(incidents: IncidentQuerySet) -> IncidentQuerySet:
    """With its best post's text as `quotation`. Building whole objects takes longer than rows."""
    lean = incidents.select_related(None).only(*ROW_FIELDS).prefetch_related("assignee")
    return lean.annotate(quotation=F("best_post__text"))


@role_required(Role.EDITOR)
@require_safe
@never_cache
def routine(request: DeskRequest) -> HttpResponse:
    """The pane of the strip into which the routine stories collapse."""
    form = IncidentFilterForm(request.GET, QUEUE)
    if not request.htmx or not form.is_valid():
        return redirect(f"{reverse('incidents:list')}?routine=on&{form.query_string()}")
    found = form.selection().incidents().filter(ROUTINE)
    context = _routine(found, _for_rows(found)[:MAX_ROUTINE])
    return render(request, "incidents/routine.html", context | {"form": form})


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
