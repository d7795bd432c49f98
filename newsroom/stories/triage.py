"""The one-key actions on stories, their undo, and noting that a story has been seen.

They answer in JSON, as verdicts do, so that the page queues and retries them in the same way.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role, User
from newsroom.alerts.stories import send_story, story_destinations
from newsroom.desk.forms import ID, IdsField
from newsroom.desk.looks import record_look
from newsroom.desk.templatetags.triage import state_of
from newsroom.incidents import editing, merging, undoing
from newsroom.incidents.models import GroupingLock, Incident, Note, Status
from newsroom.web.repeats import safe_to_repeat

MAX_STORIES = 400
SNOOZE_MINUTES = 30
DONE = {
    "take": pgettext_lazy("incident log", "Taken"),
    "dismiss": Status.DISMISSED.label,
    "snooze": gettext_lazy("Snoozed for half an hour"),
    "merge": gettext_lazy("Merged"),
    "keep_apart": gettext_lazy("Kept apart"),
    "send": pgettext_lazy("incident log", "Sent"),
} | dict(Status.choices)
ONE_AT_A_TIME = ("merge", "keep_apart", "send")


class ActionForm(forms.Form):
    action = forms.ChoiceField(choices=DONE)
    stories = forms.CharField()  # `state_of` each, as the page showed it
    other = forms.ModelChoiceField(Incident.objects.all(), required=False)

    def clean_stories(self) -> dict[int, str]:
        states = self.cleaned_data["stories"].split(",", MAX_STORIES)
        if len(states) > MAX_STORIES:
            raise ValidationError(_("At most %d stories are taken at a time.") % MAX_STORIES)
        return {ID.clean(state.partition(":")[0]): state for state in states}

    def clean(self) -> None:
        action = self.cleaned_data.get("action")
        if action in ONE_AT_A_TIME and len(self.cleaned_data.get("stories", ())) > 1:
            raise ValidationError(_("That is done to one story at a time."))
        if action in ("merge", "keep_apart") and not self.cleaned_data.get("other"):
            raise ValidationError(_("There is no such incident."))


@role_required(Role.EDITOR)
@require_POST
def act(request: DeskRequest) -> HttpResponse:
    """A story that is refused is left as it was, and the others are still done."""
    form = ActionForm(request.POST)
    if not form.is_valid():
        return _refused([str(error) for errors in form.errors.values() for error in errors])
    action, shown = form.cleaned_data["action"], form.cleaned_data["stories"]
    perform = _function_for(action, form.cleaned_data["other"])
    done, notes, refusals = [], [], []
    with transaction.atomic():
        GroupingLock.acquire()
        for incident in Incident.objects.filter(id__in=shown).defer("profile"):
            try:
                _check_unchanged(incident, shown[incident.pk], request.user)
                result = perform(incident, request.user)
            except ValidationError as error:
                refusals += [f"{incident.headline} · {text}" for text in error.messages]
            else:
                done.append(incident)
                if isinstance(result, Note) and result.can_be_undone:
                    notes.append(result.pk)
    return _answer(_told(action, done), refusals, done=[each.pk for each in done], notes=notes)


def _function_for(action: str, other: Incident) -> Callable[[Incident, User], object]:
    functions: dict[str, Callable[[Incident, User], object]] = {
        "take": editing.take,
        "dismiss": editing.dismiss,
        "snooze": partial(editing.snooze, minutes=SNOOZE_MINUTES),
        "send": send_story,
        "merge": partial(_merge, other=other),
        "keep_apart": partial(merging.keep_apart, other=other),
    }
    return functions.get(action) or partial(editing.set_status, status=action)


def survivor(one: Incident, other: Incident) -> Incident:
    """The one that keeps its number in a merge."""
    return max(one, other, key=lambda each: (each.handled, each.witnesses, -each.pk))


def _merge(incident: Incident, editor: User, other: Incident) -> Note:
    if survivor(incident, other) == incident:
        return merging.merge(incident, editor, other)
    return merging.merge(other, editor, incident)


def _check_unchanged(incident: Incident, shown: str, editor: User) -> None:
    """A key must not put away a story that has become graver, or that a colleague has decided."""
    grade, _dot, decisions = state_of(incident).partition(".")
    shown_grade, _dot, shown_decisions = shown.partition(".")
    decided_since = decisions != shown_decisions and incident.assignee_id != editor.pk
    if incident.merged_into_id or grade != shown_grade or decided_since:
        raise ValidationError(_("It changed just now, so nothing was done to it."))


def _told(action: str, done: Sequence[Incident]) -> str:
    if not done:
        return ""
    if action == "send":
        names = ", ".join(map(str, story_destinations()))
        return _("Sent to %(names)s.") % {"names": names} + f" {done[0].headline}"
    count = len(done)
    several = ngettext("%(count)d story", "%(count)d stories", count) % {"count": count}
    return f"{DONE[action]} · {several if count > 1 else done[0].headline}"


@role_required(Role.EDITOR)
@require_POST
def undo(request: DeskRequest) -> HttpResponse:
    try:
        ids = IdsField().clean(request.POST.get("notes"))
    except ValidationError as error:
        return _refused(error.messages)
    done, refusals = [], []
    with transaction.atomic():
        GroupingLock.acquire()
        for note in Note.objects.filter(id__in=ids, editor=request.user).order_by("-id"):
            try:
                done.append(undoing.undo(note, request.user).pk)
            except ValidationError as error:
                refusals += [f"{note.incident.headline} · {text}" for text in error.messages]
    return _answer(_("Undone.") if done else "", refusals, done=done)


def _answer(told: str, refusals: Sequence[str], **values: Any) -> JsonResponse:
    refusal = refusals[0] if refusals else ""
    if len(refusals) > 1:
        refusal += f" (+{len(refusals) - 1})"
    return JsonResponse({"cards": {}, "told": told, "refusal": refusal, **values})


def _refused(messages: Sequence[str]) -> JsonResponse:
    return JsonResponse({"error": " ".join(messages)}, status=400)


class LookForm(forms.Form):
    posts = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    last_post_id = forms.IntegerField(min_value=0, max_value=2**63 - 1)


@role_required(Role.EDITOR)
@require_POST
@safe_to_repeat
def look(request: DeskRequest, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident.objects.only("id"), pk=incident_id)
    if not (form := LookForm(request.POST)).is_valid():
        raise BadRequest
    record_look(request.user, incident, **form.cleaned_data)
    return JsonResponse({})
