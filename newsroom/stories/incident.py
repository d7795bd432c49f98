"""One story: as a page, as the pane beside the list, and the parts of it that are pushed."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role
from newsroom.desk.forms import PAGE
from newsroom.desk.looks import last_post_seen
from newsroom.desk.pagination import Page
from newsroom.desk.pushed_cards import feed_response, feed_rows
from newsroom.incidents.briefing import brief, pictures, shown_reports, verification_changes
from newsroom.incidents.choices import STANDINGS
from newsroom.incidents.models import Incident, Note, Report, Status, VerificationChange
from newsroom.incidents.suggestions import suggestions_for
from newsroom.incidents.tally import Standing
from newsroom.stories import forms
from newsroom.stories.maps import frame_around, map_context, pin_of
from newsroom.stories.triage import survivor
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 30
NEIGHBOURS, NEIGHBOURS_WITHIN = 5, timedelta(hours=12)
MAX_COPIES_READ = 500
MAX_LOG_LINES = 200
ORDERS = {"time": ("at", "post"), "latest": ("-at", "-post"), "important": ("-merit", "at", "post")}


def story_view(view: Callable[[DeskRequest, Incident], HttpResponse]) -> View:
    @role_required(Role.EDITOR)
    @require_safe
    @never_cache
    @wraps(view)
    def with_incident(request: DeskRequest, incident_id: int) -> HttpResponse:
        incidents = Incident.objects.select_related("assignee", "disaster").defer("profile")
        return view(request, get_object_or_404(incidents, pk=incident_id))

    return with_incident


@story_view
@vary_on_headers("HX-Request")
def page(request: DeskRequest, incident: Incident) -> HttpResponse:
    if incident.merged_into:
        return redirect(incident.merged_into)
    return render_page(request, incident, {})


def render_page(request: DeskRequest, incident: Incident, refused: dict[str, Any]) -> HttpResponse:
    """`refused` has a filled form to show in the place of a fresh one. htmx gets only the pane."""
    counts = {
        Standing.WITNESS: incident.witnesses if incident.posts > 1 else 0,
        Standing.DENIAL: incident.denials,
        Standing.FALSE: incident.false_posts,
        Standing.COPY: incident.copies,
    }
    context = {
        "incident": incident,
        "rename_form": forms.RenameForm(incident),
        "note_form": forms.NoteForm(incident),
        "pin_form": forms.PinForm(incident),
        "merge_form": forms.MergeForm(incident),
        "neighbours": _neighbours(incident),
        "standings": [(name, STANDINGS[name], count) for name, count in counts.items() if count],
        "last_post_seen": last_post_seen(request.user, incident),
        **_evidence(incident),
        **_log(incident),
        **_posts(request, incident),
        **map_context(frame_around(incident)),
        **refused,
    }
    template = "incidents/story.html" if request.htmx else "incidents/incident.html"
    return render(request, template, context)


@pushed(Topic.INCIDENTS, shared=True)
@story_view
def summary(request: DeskRequest, incident: Incident) -> HttpResponse:
    return render(request, "incidents/summary.html", {"incident": incident})


@pushed(Topic.INCIDENTS, Topic.POSTS, Topic.ALERTS, shared=True)
@story_view
def evidence(request: DeskRequest, incident: Incident) -> HttpResponse:
    return render(request, "incidents/evidence.html", {"incident": incident} | _evidence(incident))


def _evidence(incident: Incident) -> dict[str, Any]:
    suggested = [each.other for each in suggestions_for([incident]).get(incident.pk, [])]
    return {
        "suggestions": [(other, survivor(incident, other)) for other in suggested],
        "pictures": pictures(incident) if incident.posts else [],
        "other_addresses": _addresses_in_copies(incident),
    }


@pushed(Topic.INCIDENTS, shared=True)
@story_view
def log(request: DeskRequest, incident: Incident) -> HttpResponse:
    return render(request, "incidents/log.html", {"incident": incident} | _log(incident))


def _log(incident: Incident) -> dict[str, Any]:
    lines: list[Note | VerificationChange] = [
        *incident.notes.select_related("editor").defer("merged").reverse()[:MAX_LOG_LINES],
        *verification_changes(incident).reverse()[:MAX_LOG_LINES],
    ]
    return {
        "statuses": Status.choices,
        "status_form": forms.StatusForm(incident),
        "assignee_form": forms.AssignForm(incident),
        "log": sorted(lines, key=lambda line: line.created_at, reverse=True),
    }


@pushed(Topic.INCIDENTS, Topic.POSTS, shared=True)
@story_view
def posts(request: DeskRequest, incident: Incident) -> HttpResponse:
    return feed_response(request, _posts(request, incident))


def _posts(request: DeskRequest, incident: Incident) -> dict[str, Any]:
    """As a timeline if one page holds them all, and else the most important first."""
    reports = shown_reports(incident)
    if (standing := request.GET.get("standing", "")) in STANDINGS:
        reports = reports.filter(standing=standing)
    else:
        reports, standing = reports.exclude(standing=Standing.COPY), ""
    if (order := request.GET.get("order", "")) not in ORDERS:
        order = "important" if incident.posts > PAGE_SIZE else "time"
    context = {"standing": standing, "order": order, "path": incident.get_absolute_url()}
    return context | report_rows(request, reports.order_by(*ORDERS[order]))


def report_rows(request: DeskRequest, reports: QuerySet[Report], q: str = "") -> dict[str, Any]:
    """The page of them that the request names, for `desk/feed_content.html`."""
    try:
        number = PAGE.clean(request.GET.get("page")) or 1
    except ValidationError as error:
        return {"errors": error.messages}
    start = (number - 1) * PAGE_SIZE
    ids = list(reports.values_list("post", flat=True)[start : start + PAGE_SIZE + 1])
    found = Page(number, ids[:PAGE_SIZE], has_next=len(ids) > PAGE_SIZE)
    return {"page": found, "cause": not ids and "no_reports", **feed_rows(request, found.ids, q)}


@pushed(Topic.INCIDENTS, shared=True)
@story_view
def point(request: DeskRequest, incident: Incident) -> HttpResponse:
    pins = [] if incident.lat is None else [pin_of(incident)]
    return JsonResponse({"pins": pins, "frame": frame_around(incident)})


@story_view
def brief_text(request: DeskRequest, incident: Incident) -> HttpResponse:
    text = brief(incident, request.build_absolute_uri(incident.get_absolute_url()))
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


def _neighbours(incident: Incident) -> QuerySet[Incident]:
    """Incidents that it might be merged with."""
    period = (incident.first_at - NEIGHBOURS_WITHIN, incident.last_at + NEIGHBOURS_WITHIN)
    near = Q(area=incident.area) | Q(area=0) if incident.area else Q(category=incident.category)
    others = Incident.objects.listed().filter(near, last_at__range=period).exclude(pk=incident.pk)
    return others.defer("profile").order_by("-rank")[:NEIGHBOURS]


def _addresses_in_copies(incident: Incident) -> list[str]:
    """One of them may be a real plea, worded like another."""
    if not incident.copies:
        return []
    copies = shown_reports(incident).filter(standing=Standing.COPY, life_at_risk=True)
    places = copies.values_list("post__places", flat=True)[:MAX_COPIES_READ]
    names = dict.fromkeys(found[0]["name"] for found in places if found)
    return [name for name in names if name not in incident.place]
