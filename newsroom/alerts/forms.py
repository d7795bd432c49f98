import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from classifier.signals.places.prefectures import PREFECTURES
from newsroom.alerts.addresses import ADDRESS_HELP, parse_address
from newsroom.alerts.models import MAX_DESTINATIONS, MAX_RULES, AlertRule, Destination, Reach
from newsroom.incidents.region import desk_prefectures
from newsroom.posts.choices import CATEGORIES, DAMAGES, HARMS, IMPORTANCES
from newsroom.web.stale_forms import StaleGuard
from newsroom.web.starter_names import StarterNameForm


class ConditionsForm(forms.ModelForm):
    """The part of a rule that a preview needs."""

    categories = forms.MultipleChoiceField(
        label=_("Categories"),
        choices=list(CATEGORIES.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("Tick none for all."),
    )
    harms = forms.MultipleChoiceField(
        label=_("Harm"),
        choices=list(HARMS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("Tick none if it does not matter."),
    )
    damages = forms.MultipleChoiceField(
        label=_("Damage"),
        choices=list(DAMAGES.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("Tick none if it does not matter."),
    )
    prefectures = forms.MultipleChoiceField(
        label=_("Prefectures"),
        choices=[(name, name) for name in PREFECTURES],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    class Meta:
        model = AlertRule
        fields = [
            *("min_importance", "categories", "harms", "damages"),
            *("reach", "prefectures", "unplaced", "query"),
            *("min_score", "min_witnesses", "any_life_at_risk"),
        ]
        widgets = {
            "reach": forms.RadioSelect,
            "query": forms.Textarea({"rows": 2, "lang": "ja"}),
            "min_score": forms.NumberInput({"max": 100}),
            "destinations": forms.CheckboxSelectMultiple,
        }
        help_texts = {
            "min_importance": _("One witness’s post must have this grade or a higher one."),
            "query": _("Optional. One witness’s post must match, as in 爆発 OR (工場 煙)."),
            "min_score": _("Of its strongest witness, up to 100. With 0, every lead counts."),
            "min_witnesses": _("Copies and one author’s repeats count once."),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)  # type: ignore[misc]
        grade: Any = self.fields["min_importance"]
        grade.choices = {"": _("Any")} | IMPORTANCES
        ours = "、".join(desk_prefectures()) or _("all of Japan")
        self.fields["reach"].help_text = _("This desk covers %(area)s.") % {"area": ours}

    def clean_prefectures(self) -> list[str]:
        if self.cleaned_data.get("reach") != Reach.CHOSEN:
            return []
        if not self.cleaned_data["prefectures"]:
            raise forms.ValidationError(_("Tick at least one prefecture."))
        return self.cleaned_data["prefectures"]


class AlertRuleForm(StaleGuard, StarterNameForm, ConditionsForm):
    class Meta(ConditionsForm.Meta):
        fields = ["name", *ConditionsForm.Meta.fields, "destinations", "enabled"]

    def clean(self) -> None:
        super().clean()
        if not self.instance.pk and AlertRule.objects.count() >= MAX_RULES:
            raise forms.ValidationError(
                _("A desk can have %(most)s alert rules.") % {"most": MAX_RULES}
            )


class DestinationForm(StaleGuard, forms.ModelForm):
    secret_fields = ("address",)

    class Meta:
        model = Destination
        fields = [
            "name",
            "address",
            "language",
            "origin",
            "hears_outages",
            "gets_stories",
            "escalate_after",
        ]
        # The address is a secret: keep it from autofill and from spell-check services.
        widgets = {"address": forms.TextInput({"autocomplete": "off", "spellcheck": "false"})}
        help_texts = {
            "name": _("Everyone on the desk sees the name. Only admins see the address."),
            "origin": _("Links in the messages start with this. Leave it empty for no links."),
            "escalate_after": _(
                "For a second address, such as the duty manager’s. Else leave it empty."
            ),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)  # type: ignore[misc]
        self.fields["address"].help_text = ADDRESS_HELP[self.instance.kind]

    @sensitive_variables()
    def clean_address(self) -> str:
        parse_address(self.instance.kind, self.cleaned_data["address"])
        return self.cleaned_data["address"]

    def clean_origin(self) -> str:
        origin = self.cleaned_data["origin"].rstrip("/")
        if origin and not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
            raise forms.ValidationError(_("Give it without a path, as in https://desk.example.jp."))
        return origin

    def clean(self) -> None:
        super().clean()
        if not self.instance.pk and Destination.objects.count() > MAX_DESTINATIONS:
            raise forms.ValidationError(
                _("A desk can have %(most)s addresses.") % {"most": MAX_DESTINATIONS}
            )
