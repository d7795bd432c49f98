"""Each view calls one function of `incidents`, and shows the incident that results."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role, User
from newsroom.desk.forms import IdsField
from newsroom.incidents import editing, merging, undoing
from newsroom.incidents.models import Incident, Note
from newsroom.stories import forms
from newsroom.stories.incident import render_page

Action = Callable[[Incident, User, dict[str, Any]], Incident | Note]


def form_action(name: str, form_class: type[forms.IncidentForm]) -> Callable[[Action], View]:
    """A refusal shows the incident's page, with the filled form under `name`."""

    def decorate(act: Action) -> View:
        @role_required(Role.EDITOR)
        @never_cache
        @wraps(act)
        def view(request: DeskRequest, incident_id: int) -> HttpResponse:
            incident = get_object_or_404(Incident, pk=incident_id)
            if request.method != "POST":  # a link on a refusal's page, which has this address
                query = request.GET.urlencode()
                return redirect(incident.get_absolute_url() + (query and f"?{query}"))
            form = form_class(incident, request.POST)

            def save() -> None:
                if isinstance(done := act(incident, request.user, form.cleaned_data), Note):
                    _offer_undo(request, done)

            saved = form.save_if_current(save)
            incident.refresh_from_db()
            incident = incident.merged_into or incident
            return redirect(incident) if saved else render_page(request, incident, {name: form})

        return view

    return decorate


def _offer_undo(request: DeskRequest, note: Note) -> None:
    """`stories/acting.js` turns this notice into the toast, and remembers it for U."""
    if note.can_be_undone:
        notice = '<span data-undoable="{}">{}</span>'
        messages.success(request, format_html(notice, note.pk, note.get_event_display()))


@form_action("refused_status", forms.StatusForm)
def status(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    return editing.set_status(incident, editor, **given)


@form_action("assign_form", forms.AssignForm)
def assign(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    return editing.assign(incident, editor, **given)


@form_action("rename_form", forms.RenameForm)
def rename(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    return editing.rename(incident, editor, **given)


@form_action("note_form", forms.NoteForm)
def note(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    return editing.add_note(incident, editor, **given)


@form_action("pin_form", forms.PinForm)
def pin(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    point = None if given["lat"] is None else (given["lat"], given["lon"])
    return editing.set_pin(incident, editor, given["place"], given["prefecture"], point)


@form_action("pin_form", forms.UnpinForm)
def unpin(incident: Incident, editor: User, given: dict[str, Any]) -> Incident:
    return editing.clear_pin(incident, editor)


@form_action("merge_form", forms.MergeForm)
def keep_apart(incident: Incident, editor: User, given: dict[str, Any]) -> Note:
    return merging.keep_apart(incident, editor, **given)


@form_action("merge_form", forms.MergeForm)
def _merge(incident: Incident, editor: User, given: dict[str, Any]) -> Note:
    return merging.merge(incident, editor, **given)


@role_required(Role.EDITOR)
@never_cache
def merge(request: DeskRequest, incident_id: int) -> HttpResponseBase:
    """A GET that names the other incident shows both, and asks."""
    if request.method == "POST" or "other" not in request.GET:
        return _merge(request, incident_id)
    incident = get_object_or_404(Incident, pk=incident_id)
    incident = incident.merged_into or incident
    form = forms.MergeForm(incident, request.GET)
    try:
        if form.is_valid():
            sides = merging.sides(incident, form.cleaned_data["other"])
            context = {"sides": sides, "incident": incident, "other": sides[1].incident}
            return render(request, "incidents/merge.html", context)
    except ValidationError as error:
        form.add_error("other", error)
    return render_page(request, incident, {"merge_form": form})


@role_required(Role.EDITOR)
@require_POST
def undo(request: DeskRequest, note_id: int) -> HttpResponse:
    note = get_object_or_404(Note, pk=note_id)
    try:
        undoing.undo(note, request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(note.incident)


@role_required(Role.EDITOR)
@require_POST
def split(request: DeskRequest, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    try:
        posts = IdsField(required=False).clean(",".join(request.POST.getlist("posts")))
        incident = merging.split(incident, request.user, posts)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(incident)
