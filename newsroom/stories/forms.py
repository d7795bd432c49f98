"""The forms of the incident pages."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.prefectures import PREFECTURES
from newsroom.accounts.models import User
from newsroom.desk.filters import ANY, MAX_HOURS, PERIODS
from newsroom.desk.forms import TextField
from newsroom.incidents.models import MAX_NOTE_LENGTH, Incident, Permission, Status
from newsroom.incidents.region import WHERE_CHOICES, RegionFilter
from newsroom.incidents.selection import STATUS_CHOICES, IncidentSelection, Shown
from newsroom.posts.choices import CATEGORIES, VERIFICATIONS

LIVE = IncidentSelection(status=Shown.OPEN, where=RegionFilter.OURS, hours=24)
EVERY_INCIDENT = IncidentSelection()
_PREFECTURES = {name: name for name in PREFECTURES}
_EDITORS = User.objects.filter(is_active=True).order_by("username")


class ValuesForm(forms.Form):
    def values(self) -> dict[str, Any]:
        """Raises `ValidationError`, with a message for each faulty field."""
        if not self.is_valid():
            raise forms.ValidationError(
                [f"{field.label}: {error}" for field in self for error in field.errors]
            )
        return self.cleaned_data


class IncidentFilterForm(ValuesForm):
    status = forms.ChoiceField(label=_("Status"), choices=STATUS_CHOICES)
    where = forms.ChoiceField(label=_("Where"), choices=WHERE_CHOICES)
    category = forms.ChoiceField(
        label=_("Category"), choices={"": ANY} | CATEGORIES, required=False
    )
    assignee = forms.ModelChoiceField(
        _EDITORS, label=_("Assigned to"), required=False, empty_label=ANY
    )
    hours = forms.IntegerField(
        label=_("Active within"),
        min_value=0,
        max_value=MAX_HOURS,
        widget=forms.Select(choices=list(PERIODS.items())),
    )

    def __init__(self, data: Mapping[str, Any], defaults: IncidentSelection = LIVE) -> None:
        """Whatever `data` leaves out is as in `defaults`."""
        super().__init__(asdict(defaults) | dict(data.items()), label_suffix="")

    def selection(self) -> IncidentSelection:
        """Raises `ValidationError`."""
        values = self.values()
        return IncidentSelection(
            **values | {"assignee": values["assignee"] and values["assignee"].pk}
        )

    def summary(self) -> list[str]:
        """The filters in force."""
        if not self.is_valid():
            return []
        given = self.cleaned_data
        labels = [
            dict(STATUS_CHOICES)[given["status"]],
            given["where"] in PREFECTURES and given["where"],
            CATEGORIES.get(given["category"]),
            given["assignee"],
            PERIODS.get(given["hours"]),
        ]
        return [str(label) for label in labels if label]

    def query_string(self) -> str:
        return urlencode(
            {name: self.data[name] for name in self.fields if self.data[name] is not None}
        )


class StatusForm(ValuesForm):
    status = forms.ChoiceField(label=_("Status"), choices=Status.choices)


class AssignForm(ValuesForm):
    assignee = forms.ModelChoiceField(
        _EDITORS, label=_("Assigned to"), required=False, empty_label=_("Nobody")
    )


class RenameForm(ValuesForm):
    title = forms.CharField(label=_("Headline"), max_length=120, required=False)


class NoteForm(ValuesForm):
    text = TextField(
        label=_("Note"), max_length=MAX_NOTE_LENGTH, widget=forms.Textarea({"rows": 2})
    )


class PinForm(ValuesForm):
    place = forms.CharField(label=_("Place"), max_length=200, required=False)
    prefecture = forms.ChoiceField(label=_("Prefecture"), choices={"": ""} | _PREFECTURES)
    lat = forms.FloatField(label=_("Latitude"), min_value=-90, max_value=90, required=False)
    lon = forms.FloatField(label=_("Longitude"), min_value=-180, max_value=180, required=False)

    def clean(self) -> None:
        if not self.errors and (self.cleaned_data["lat"] is None) != (
            self.cleaned_data["lon"] is None
        ):
            self.add_error("lon", _("Give both the latitude and the longitude, or neither."))


class MergeForm(ValuesForm):
    other = forms.ModelChoiceField(
        Incident.objects.all(),
        label=_("Incident number"),
        widget=forms.TextInput(
            {"list": "neighbours", "inputmode": "numeric", "autocomplete": "off"}
        ),
        error_messages={"invalid_choice": _("There is no such incident.")},
    )


class RegionForm(forms.Form):
    prefectures = forms.MultipleChoiceField(
        label=_("Prefectures"),
        choices=_PREFECTURES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class VerificationForm(forms.Form):
    """It remembers what it showed, so that saving does not undo a colleague's other change."""

    state = forms.ChoiceField(
        label=_("Verification"), choices=VERIFICATIONS, required=False, show_hidden_initial=True
    )
    note = TextField(
        label=_("How it was checked"),
        max_length=MAX_NOTE_LENGTH,
        required=False,
        show_hidden_initial=True,
        widget=forms.Textarea({"rows": 1}),
    )
    permission = forms.ChoiceField(
        label=_("Permission for pictures"),
        choices=Permission.choices,
        required=False,
        show_hidden_initial=True,
    )
    credit = forms.CharField(
        label=_("Credit"), max_length=200, required=False, show_hidden_initial=True
    )
