"""The page of one incident."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_for
from newsroom.incidents.briefing import brief, pictures, shown_reports, verification_changes
from newsroom.incidents.choices import STANDINGS
from newsroom.incidents.models import Incident, Note, Status, VerificationChange
from newsroom.incidents.tally import Standing
from newsroom.incidents.verification import contacts_by_post
from newsroom.stories import forms
from newsroom.stories.lists import map_settings, pin_of
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 50
NEIGHBOURS, NEIGHBOURS_WITHIN = 30, timedelta(hours=12)
MAX_COPIES_READ = 500


@role_required(Role.EDITOR)
@require_safe
@never_cache
def page(request: DeskRequest, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    if incident.merged_into:
        return redirect(incident.merged_into)
    return render_page(request, incident, {})


def render_page(request: DeskRequest, incident: Incident, refused: dict[str, Any]) -> HttpResponse:
    """`refused` has a filled form to show in the place of a fresh one."""
    context = {
        "map": map_settings(incident.prefectures)
        | {"pins": [pin_of(incident)] * (incident.lat is not None)},
        "assign_form": forms.AssignForm(incident),
        "rename_form": forms.RenameForm(incident),
        "note_form": forms.NoteForm(incident),
        "pin_form": forms.PinForm(incident),
        "merge_form": forms.MergeForm(incident),
        "neighbours": _neighbours(incident),
        "other_addresses": _addresses_in_copies(incident),
        "log": _log(incident),
    }
    context |= _summary(request, incident) | _timeline(request, incident) | refused
    return render(request, "incidents/incident.html", context | {"seen": context["reports"]})


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(Topic.INCIDENTS)
def summary(request: DeskRequest, incident_id: int) -> HttpResponse:
    """The top of the page, which it watches."""
    incident = get_object_or_404(Incident, pk=incident_id)
    if incident.merged_into and request.htmx:
        return HttpResponseClientRedirect(incident.merged_into.get_absolute_url())
    context = _summary(request, incident) | {"seen": request.GET.get("seen")}
    return render(request, "incidents/summary.html", context)


def _summary(request: DeskRequest, incident: Incident) -> dict[str, Any]:
    return {
        "incident": incident,
        "statuses": Status.choices,
        "status_form": forms.StatusForm(incident),
        "brief": brief(incident, request.build_absolute_uri(incident.get_absolute_url())),
        "pictures": pictures(incident),
        "reports": f"{incident.posts}-{incident.denials}-{incident.notes.count()}",
    }


def _log(incident: Incident) -> list[Note | VerificationChange]:
    """Newest first."""
    lines: list[Note | VerificationChange] = [
        *incident.notes.select_related("editor"),
        *verification_changes(incident),
    ]
    return sorted(lines, key=lambda line: line.created_at)[::-1]


def _timeline(request: DeskRequest, incident: Incident) -> dict[str, Any]:
    reports = shown_reports(incident)
    if (standing := request.GET.get("standing", "")) in STANDINGS:
        reports = reports.filter(standing=standing)
    else:
        reports = reports.exclude(standing=Standing.COPY)
    pages, number = Paginator(reports, PAGE_SIZE), request.GET.get("page")
    page = pages.get_page(pages.num_pages if number == "last" else number)
    posts = [report.post for report in page]
    contacts = contacts_by_post(posts)
    cards = cards_for(posts, request.user)
    counts = {
        Standing.WITNESS: incident.witnesses,
        Standing.DENIAL: incident.denials,
        Standing.FALSE: incident.false_posts,
        Standing.COPY: incident.copies,
    }
    return {
        "page": page,
        "timeline": [(r, card, contacts[r.post_id]) for r, card in zip(page, cards, strict=True)],
        "standing": standing,
        "standings": [(name, STANDINGS[name], count) for name, count in counts.items() if count],
    }


def _neighbours(incident: Incident) -> QuerySet[Incident]:
    """Incidents that it might be merged with."""
    period = (incident.first_at - NEIGHBOURS_WITHIN, incident.last_at + NEIGHBOURS_WITHIN)
    alike = Q(category=incident.category) | Q(area=incident.area, area__gt=0)
    others = Incident.objects.listed().filter(alike, last_at__range=period).exclude(pk=incident.pk)
    return others.defer("profile").order_by("-rank")[:NEIGHBOURS]


def _addresses_in_copies(incident: Incident) -> list[str]:
    """One of them may be a real plea, worded like another."""
    if not incident.copies:
        return []
    copies = shown_reports(incident).filter(standing=Standing.COPY)
    places = copies.values_list("post__places", flat=True)[:MAX_COPIES_READ]
    names = dict.fromkeys(found[0]["name"] for found in places if found)
    return [name for name in names if name not in incident.place]
