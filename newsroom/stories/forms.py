"""The forms of the incident pages."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from unicodedata import normalize

from django import forms
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.prefectures import PREFECTURES
from newsroom.accounts.models import User
from newsroom.desk.filters import ANY, MAX_HOURS, PERIODS
from newsroom.desk.forms import TextField
from newsroom.incidents import editing
from newsroom.incidents.models import (
    MAX_NOTE_LENGTH,
    Disaster,
    GroupingLock,
    Incident,
    Permission,
    Status,
    Verification,
)
from newsroom.incidents.region import WHERE_CHOICES, RegionFilter, desk_prefectures
from newsroom.incidents.selection import STATUS_CHOICES, IncidentSelection, Shown
from newsroom.posts.choices import CATEGORIES, IMPORTANCES, VERIFICATIONS
from newsroom.posts.models import Post
from newsroom.web.stale_forms import StaleGuard
from newsroom.web.widgets import PlainSelect

LIVE = IncidentSelection(status=Shown.OPEN, where=RegionFilter.OURS, hours=24)
QUEUE = IncidentSelection(status=Shown.QUEUE, where=RegionFilter.OURS, hours=24)
EVERY_INCIDENT = IncidentSelection()
_PREFECTURES = {name: name for name in PREFECTURES}
_EDITORS = User.objects.filter(is_active=True).order_by("username")


class IncidentFilterForm(forms.Form):
    status = forms.ChoiceField(label=_("Status"), choices=STATUS_CHOICES, widget=PlainSelect)
    where = forms.ChoiceField(label=_("Where"), choices=WHERE_CHOICES, widget=PlainSelect)
    category = forms.ChoiceField(
        label=_("Category"), choices={"": ANY} | CATEGORIES, required=False, widget=PlainSelect
    )
    assignee = forms.ModelChoiceField(
        _EDITORS, label=_("Assigned to"), required=False, empty_label=ANY, widget=PlainSelect
    )
    importance = forms.ChoiceField(
        label=_("Importance"), choices={"": ANY} | IMPORTANCES, required=False, widget=PlainSelect
    )
    disaster = forms.ModelChoiceField(
        Disaster.objects.all(), label=_("Disaster"), required=False, widget=forms.HiddenInput
    )
    hours = forms.IntegerField(
        label=_("Active within"),
        min_value=0,
        max_value=MAX_HOURS,
        widget=PlainSelect(choices=list(PERIODS.items())),
    )

    def __init__(self, data: Mapping[str, Any], defaults: IncidentSelection = LIVE) -> None:
        """Whatever `data` leaves out is as in `defaults`."""
        super().__init__(asdict(defaults) | dict(data.items()), label_suffix="")

    def selection(self) -> IncidentSelection:
        """Raises `ValidationError`, with a message for each faulty field."""
        if not self.is_valid():
            raise forms.ValidationError(
                [f"{field.label}: {error}" for field in self for error in field.errors]
            )
        values = self.cleaned_data
        ids = {name: values[name] and values[name].pk for name in ("assignee", "disaster")}
        return IncidentSelection(**values | ids)

    def summary(self) -> list[str]:
        """The filters in force."""
        if not self.is_valid():
            return []
        given = self.cleaned_data
        labels = [
            dict(STATUS_CHOICES)[given["status"]],
            given["where"] in PREFECTURES and given["where"],
            CATEGORIES.get(given["category"]),
            IMPORTANCES.get(given["importance"]),
            given["disaster"],
            given["assignee"],
            PERIODS.get(given["hours"]),
        ]
        return [str(label) for label in labels if label]

    def query_string(self) -> str:
        return urlencode(
            {name: self.data[name] for name in self.fields if self.data[name] is not None}
        )


class DisasterFilterForm(forms.Form):
    disaster = forms.ModelChoiceField(
        Disaster.objects.listed(),
        label=_("Disaster"),
        required=False,
        error_messages={"invalid_choice": _("There is no such disaster.")},
    )

    def chosen(self) -> Disaster | None:
        """Raises `ValidationError`."""
        if not self.is_valid():
            raise forms.ValidationError(list(self.errors["disaster"]))
        return self.cleaned_data["disaster"]


class IncidentForm(StaleGuard):
    """A form on an incident's page."""

    def __init__(self, incident: Incident, data: Any = None) -> None:
        super().__init__(data, initial=self.values_of(incident), label_suffix="")
        self.incident = incident

    def values_of(self, incident: Incident) -> dict[str, Any]:
        """Those that saving would replace."""
        return {}

    def read_stored(self) -> dict[str, Any]:
        return self.values_of(editing.locked(self.incident))


class StatusForm(IncidentForm):
    status = forms.ChoiceField(label=_("Status"), choices=Status.choices)

    def values_of(self, incident: Incident) -> dict[str, Any]:
        return {"status": incident.status}


class AssignForm(IncidentForm):
    assignee = forms.ModelChoiceField(
        _EDITORS,
        label=_("Assigned to"),
        required=False,
        widget=PlainSelect,
        empty_label=_("Nobody"),
    )

    def values_of(self, incident: Incident) -> dict[str, Any]:
        return {"assignee": incident.assignee_id}


class RenameForm(IncidentForm):
    title = forms.CharField(label=_("Headline"), max_length=120, required=False)

    def values_of(self, incident: Incident) -> dict[str, Any]:
        return {"title": incident.title}


class NoteForm(IncidentForm):
    text = TextField(
        label=_("Note"), max_length=MAX_NOTE_LENGTH, widget=forms.Textarea({"rows": 2})
    )


class PinForm(IncidentForm):
    place = forms.CharField(label=_("Place"), max_length=200, required=False)
    prefecture = forms.ChoiceField(
        label=_("Prefecture"), choices={"": ""} | _PREFECTURES, widget=PlainSelect
    )
    lat = forms.FloatField(
        label=_("Latitude"), min_value=-90, max_value=90, required=False, show_hidden_initial=True
    )
    lon = forms.FloatField(
        label=_("Longitude"),
        min_value=-180,
        max_value=180,
        required=False,
        show_hidden_initial=True,
    )
    pinned = forms.BooleanField(
        label=_("Place corrected"), required=False, widget=forms.HiddenInput
    )

    def values_of(self, incident: Incident) -> dict[str, Any]:
        values = {name: getattr(incident, name) for name in ("place", "lat", "lon", "pinned")}
        return values | {"prefecture": next(iter(incident.prefectures), "")}

    def read_stored(self) -> dict[str, Any]:
        """A place that no editor has set moves with every post, and is nobody's work."""
        stored = super().read_stored()
        return stored if stored["pinned"] else {"pinned": False}

    def clean(self) -> None:
        if not self.errors and (self.cleaned_data["lat"] is None) != (
            self.cleaned_data["lon"] is None
        ):
            self.add_error("lon", _("Give both the latitude and the longitude, or neither."))
        if not self.errors and not {"lat", "lon"} & set(self.changed_data):
            # Posts may have moved the point since. The editor has chosen neither.
            self.cleaned_data |= {"lat": self.incident.lat, "lon": self.incident.lon}


class UnpinForm(PinForm):
    def clean(self) -> None:
        """What the pin's fields hold is dropped, so it may be faulty."""
        self.errors.clear()


class IncidentNumberField(forms.ModelChoiceField):
    def to_python(self, value: Any) -> Any:
        """Also as pages write it, "#9", and as a Japanese keyboard types it."""
        return super().to_python(normalize("NFKC", str(value or "")).strip().removeprefix("#"))


class MergeForm(IncidentForm):
    other = IncidentNumberField(
        Incident.objects.all(),
        label=_("Incident number"),
        widget=forms.TextInput({"autocomplete": "off"}),
        error_messages={"invalid_choice": _("There is no such incident.")},
    )


class RegionForm(StaleGuard):
    prefectures = forms.MultipleChoiceField(
        label=_("Prefectures"),
        choices=_PREFECTURES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def read_stored(self) -> dict[str, Any]:
        GroupingLock.acquire()  # a national desk has no row of its own to lock
        return {"prefectures": desk_prefectures()}


class VerificationForm(StaleGuard):
    state = forms.ChoiceField(label=_("Verification"), choices=VERIFICATIONS, required=False)
    note = TextField(
        label=_("How it was checked"),
        max_length=MAX_NOTE_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 1}),
    )
    permission = forms.ChoiceField(
        label=_("Permission for pictures"), choices=Permission.choices, required=False
    )
    credit = forms.CharField(label=_("Credit"), max_length=200, required=False)

    def __init__(self, post: Post, data: Any = None) -> None:
        self.post = post
        super().__init__(data, initial=self._findings(), auto_id=f"%s-{post.pk}", label_suffix="")

    def read_stored(self) -> dict[str, Any]:
        GroupingLock.acquire()
        return self._findings()

    def _findings(self) -> dict[str, Any]:
        return (Verification.objects.filter(post=self.post).first() or Verification()).findings()
