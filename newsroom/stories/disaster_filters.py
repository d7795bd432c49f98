"""Which of a disaster's posts its page shows, and the columns of its table."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from classifier.text.query import parse
from newsroom.desk.filters import QueryField
from newsroom.incidents.disaster_counts import FELT_ONLY, disaster_reports, with_damage
from newsroom.incidents.models import Disaster, Report
from newsroom.posts import search
from newsroom.posts.choices import DAMAGES, HARMS


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    """A harm or a damage tag: a column of the table, and a kind of pin."""

    field: str
    value: str
    heading: Any
    icon: str
    colour: str  # a category's, or "danger"

    @property
    def label(self) -> Any:
        return (HARMS if self.field == "harm" else DAMAGES)[self.value]


KINDS = [  # the gravest first
    Kind("harm", "in_danger", pgettext_lazy("column", "Danger"), "rescue", "danger"),
    Kind("harm", "hurt", pgettext_lazy("column", "Hurt"), "plus", "danger"),
    Kind("damage", "fire", pgettext_lazy("column", "Fire"), "fire", "fire"),
    Kind("damage", "flood", pgettext_lazy("column", "Flood"), "flood", "weather"),
    Kind("damage", "building", pgettext_lazy("column", "Building"), "building", "quake"),
    Kind("damage", "ground", pgettext_lazy("column", "Ground"), "warning", "traffic"),
    Kind("damage", "power", pgettext_lazy("column", "Power"), "outage", "outage"),
    Kind("damage", "water", pgettext_lazy("column", "Water"), "water", "outage"),
    Kind("damage", "gas", pgettext_lazy("column", "Gas"), "gas", "outage"),
    Kind("damage", "comms", pgettext_lazy("column", "Phones"), "phone", "outage"),
    Kind("damage", "transport", pgettext_lazy("column", "Transit"), "rail", "rail"),
    Kind("damage", "shortage", pgettext_lazy("column", "Supply"), "box", "crime"),
]


class DisasterPostsForm(forms.Form):
    q = QueryField(label=_("Words"), required=False)
    # A prefecture, a slash and a municipality. Either is empty for the posts that do not name it.
    place = forms.CharField(label=_("Place"), max_length=210, required=False)
    harm = forms.ChoiceField(label=_("Harm"), choices=HARMS, required=False)
    damage = forms.ChoiceField(label=_("Damage"), choices=DAMAGES, required=False)
    felt = forms.BooleanField(required=False)

    def reports(self, disaster: Disaster) -> QuerySet[Report]:
        """Raises `ValidationError`, with a message for each faulty field."""
        if not self.is_valid():
            raise forms.ValidationError(
                [f"{field.label}: {error}" for field in self for error in field.errors]
            )
        given, reports = self.cleaned_data, disaster_reports(disaster)
        if given["place"]:
            prefecture, _slash, municipality = given["place"].partition("/")
            reports = reports.filter(prefecture=prefecture, municipality=municipality)
        if given["harm"]:
            reports = reports.filter(harm=given["harm"])
        if given["damage"]:
            reports = reports.filter(with_damage(given["damage"]))
        if given["q"]:
            reports = reports.filter(post__in=RawSQL(*search.select_matches(parse(given["q"]))))
        return reports if given["felt"] else reports.exclude(FELT_ONLY)

    def kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if self.data.get(kind.field) == kind.value]

    def summary(self) -> list[str]:
        """The cell that is chosen."""
        labels = [kind.label for kind in self.kinds()]
        if place := self.data.get("place"):
            labels.insert(0, place.replace("/", " ").strip() or _("Place unknown"))
        return labels
