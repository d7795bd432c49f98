from django import forms
from django.utils.translation import gettext_lazy as _

from newsroom.desk.ranking import Selection, Show

PERIODS = [
    (1, _("1 hour")),
    (6, _("6 hours")),
    (24, _("24 hours")),
    (168, _("7 days")),
    (0, _("Any time")),
]


class SelectionForm(forms.Form):
    show = forms.ChoiceField(choices=Show.choices)
    hours = forms.TypedChoiceField(choices=PERIODS, coerce=int)
    page = forms.IntegerField(min_value=1, max_value=10_000)

    def selection(self) -> Selection:
        """Whatever the address leaves out or garbles takes its default."""
        self.is_valid()
        return Selection(**self.cleaned_data)
