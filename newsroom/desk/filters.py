"""The form that reads a `Selection` from a query string or a saved column."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from classifier.text.query import QuerySyntaxError, parse
from newsroom.desk.selection import Order, Selection, Show
from newsroom.incidents.region import WHERE_CHOICES, RegionFilter
from newsroom.posts.choices import CATEGORIES, DAMAGES, HARMS, IMPORTANCES
from newsroom.posts.fetching import latest_sources
from newsroom.posts.incoming import MAX_NAME_LENGTH
from newsroom.rules.models import Query, explain
from newsroom.sources.models import Source
from newsroom.web.widgets import PlainSelect

PERIODS = {1: _("1 hour"), 6: _("6 hours"), 24: _("24 hours"), 168: _("7 days"), 0: _("Any time")}
MAX_HOURS = 24 * 366 * 10
ANY = _("Any")
LABELS: dict[str, Mapping[str, Any]] = {
    "category": CATEGORIES,
    "not_category": CATEGORIES,
    "importance": IMPORTANCES,
    "harm": HARMS,
    "damage": DAMAGES,
    "where": dict(RegionFilter.choices),
    "show": dict(Show.choices),
    "order": dict(Order.choices),
}

EVERYTHING = Selection()
TO_REVIEW = Selection(show=Show.OPEN, order=Order.PRIORITY, hours=24, where=RegionFilter.OURS)


def split_values(given: str | Iterable[str]) -> list[str]:
    """A filter's values may be repeated parameters, or joined by commas."""
    joined = given if isinstance(given, str) else ",".join(given)
    return [value for value in dict.fromkeys(joined.split(",")) if value]


def _several(label: Any, choices: Mapping[str, Any]) -> forms.Field:
    return forms.MultipleChoiceField(label=label, choices=dict(choices), required=False)


class QueryField(forms.CharField):
    """A text in the query language."""

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            if value:
                parse(value)
        except QuerySyntaxError as error:
            raise forms.ValidationError(explain(error)) from error


class SelectionForm(forms.Form):
    q = QueryField(label=_("Words"), required=False)
    query = forms.ModelChoiceField(
        Query.objects.all(),
        label=_("Query"),
        required=False,
        empty_label=ANY,
        widget=PlainSelect,
        error_messages={"invalid_choice": _("That query no longer exists.")},
    )
    importance = forms.ChoiceField(
        label=_("Lowest grade"), choices={"": ANY} | IMPORTANCES, required=False, widget=PlainSelect
    )
    where = forms.ChoiceField(label=_("Where"), choices=WHERE_CHOICES, widget=PlainSelect)
    source = forms.CharField(
        label=_("Source"),
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"list": "sources"}),
    )
    author = forms.CharField(label=_("Author"), max_length=MAX_NAME_LENGTH, required=False)
    score = forms.IntegerField(label=_("Lowest score"), min_value=0, max_value=100, required=False)
    hours = forms.IntegerField(
        label=_("Received within"),
        min_value=0,
        max_value=MAX_HOURS,
        widget=PlainSelect(choices=list(PERIODS.items())),
    )
    show = forms.ChoiceField(label=_("Show"), choices=Show.choices, widget=PlainSelect)
    order = forms.ChoiceField(label=_("Order"), choices=Order.choices, widget=PlainSelect)
    leads = forms.BooleanField(label=_("Only likely leads"), required=False)
    uncaught = forms.BooleanField(label=_("Only leads that no query caught"), required=False)
    media = forms.BooleanField(label=_("Has pictures or video"), required=False)  # type: ignore[assignment]
    with_muted = forms.BooleanField(label=_("Include muted authors"), required=False)
    category = _several(_("Categories"), CATEGORIES)
    not_category = _several(_("Leave out"), CATEGORIES)
    harm = _several(_("Harm"), HARMS)
    damage = _several(_("Damage"), DAMAGES)

    def __init__(self, data: Mapping[str, Any], defaults: Selection = TO_REVIEW) -> None:
        """Whatever `data` leaves out is as in `defaults`."""
        values = asdict(defaults) | dict(data.items())
        for name, field in self.base_fields.items():
            if isinstance(field, forms.MultipleChoiceField):
                repeated = data.getlist(name) if isinstance(data, MultiValueDict) else None
                values[name] = split_values(repeated or values[name])
        super().__init__(values, label_suffix="")
        self.defaults = defaults

    def selection(self) -> Selection:
        """Raises `ValidationError`, with a message for each faulty field."""
        if not self.is_valid():
            raise forms.ValidationError(
                [f"{field.label}: {error}" for field in self for error in field.errors]
            )
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.cleaned_data.items()
        }
        fields["min_score"] = (fields.pop("score") or 0) / 100
        fields["query"] = fields["query"] and fields["query"].pk
        fields["author"] = fields["author"].lstrip("@＠")
        return replace(self.defaults, **fields)

    def query_string(self) -> str:
        """The same selection, whatever the defaults of the form that reads it."""
        values = {name: self.data.get(name, "") for name in self.fields}
        return urlencode(
            {name: value for name, value in values.items() if value or name == "hours"}, doseq=True
        )

    def summary(self) -> list[str]:
        """The filters in force that a list's tabs do not show."""
        labels = []
        for name, value in self.cleaned_data.items() if self.is_valid() else ():
            field = self.fields[name]
            on_a_tab = name == "hours" or (name == "show" and value != Show.SET_ASIDE)
            if value and not on_a_tab and value != getattr(self.defaults, name, None):
                chosen = value if isinstance(value, list) else [value]
                shown = ", ".join(str(LABELS.get(name, {}).get(each, each)) for each in chosen)
                written = "" if value is True else f": {shown}"
                labels.append(f"{field.label}{written}")
        return labels

    def known_sources(self) -> list[str]:
        """Suggestions for `source`: the live ones, and those of the stored posts."""
        return sorted({*latest_sources(), *Source.objects.values_list("name", flat=True)})
