"""Names of the queries, alert rule and model that a desk starts with, in the reader's language.

They are stored in English, as the API and exports give them. A name that a user has chosen is shown
as it is.
"""

from typing import Any

from django import forms
from django.utils.translation import pgettext_lazy

STARTER_NAMES = {
    "starter": pgettext_lazy("starter name", "starter"),
    "Fire": pgettext_lazy("starter name", "Fire"),
    "Traffic": pgettext_lazy("starter name", "Traffic"),
    "Rail": pgettext_lazy("starter name", "Rail"),
    "Crime": pgettext_lazy("starter name", "Crime"),
    "Weather": pgettext_lazy("starter name", "Weather"),
    "Quake": pgettext_lazy("starter name", "Quake"),
    "Outage": pgettext_lazy("starter name", "Outage"),
    "Other": pgettext_lazy("starter name", "Other"),
    "News, or a life at risk": pgettext_lazy("starter name", "News, or a life at risk"),
    "Two witnesses, or a life at risk": pgettext_lazy(
        "starter name", "Two witnesses, or a life at risk"
    ),
}


def shown_name(name: str) -> str:
    return str(STARTER_NAMES.get(name, name))


class _ShownNameInput(forms.TextInput):
    def __init__(self, stored: str, attrs: dict[str, Any]) -> None:
        super().__init__(attrs)
        self._stored = stored

    def format_value(self, value: Any) -> str | None:
        return shown_name(value) if value == self._stored else super().format_value(value)

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        typed = data.get(name)
        return self._stored if typed == shown_name(self._stored) else typed


class StarterNameForm(forms.ModelForm):
    """Shows a starter's `name` translated, and renames nothing if it is left so."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.name in STARTER_NAMES:
            field = self.fields["name"]
            field.widget = _ShownNameInput(self.instance.name, field.widget.attrs)
