"""Each view calls one function of `incidents.editing`, and shows the incident that results."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role
from newsroom.desk.forms import IdsField
from newsroom.incidents import editing
from newsroom.incidents.models import Incident
from newsroom.stories import forms


def action(act: Callable[[DeskRequest, Incident], Incident]) -> View:
    @role_required(Role.EDITOR)
    @require_POST
    @wraps(act)
    def view(request: DeskRequest, incident_id: int) -> HttpResponse:
        incident = get_object_or_404(Incident, pk=incident_id)
        try:
            incident = act(request, incident)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        return redirect(incident)

    return view


@action
def status(request: DeskRequest, incident: Incident) -> Incident:
    return editing.set_status(incident, request.user, **forms.StatusForm(request.POST).values())


@action
def assign(request: DeskRequest, incident: Incident) -> Incident:
    return editing.assign(incident, request.user, **forms.AssignForm(request.POST).values())


@action
def rename(request: DeskRequest, incident: Incident) -> Incident:
    return editing.rename(incident, request.user, **forms.RenameForm(request.POST).values())


@action
def note(request: DeskRequest, incident: Incident) -> Incident:
    return editing.add_note(incident, request.user, **forms.NoteForm(request.POST).values())


@action
def pin(request: DeskRequest, incident: Incident) -> Incident:
    given = forms.PinForm(request.POST).values()
    point = None if given["lat"] is None else (given["lat"], given["lon"])
    return editing.set_pin(incident, request.user, given["place"], given["prefecture"], point)


@action
def unpin(request: DeskRequest, incident: Incident) -> Incident:
    return editing.clear_pin(incident, request.user)


@action
def merge(request: DeskRequest, incident: Incident) -> Incident:
    return editing.merge(incident, request.user, **forms.MergeForm(request.POST).values())


@action
def split(request: DeskRequest, incident: Incident) -> Incident:
    posts = IdsField(required=False).clean(",".join(request.POST.getlist("posts")))
    return editing.split(incident, request.user, posts)
