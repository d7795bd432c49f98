import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.prefectures import PREFECTURES
from classifier.text.query import parse
from newsroom.rules.models import Query
from newsroom.sources.live.x.rules import MAX_LENGTH, MAX_RULES, draft_rules, places_in
from newsroom.sources.models import Source


class RulesForm(forms.Form):
    rules = forms.CharField(
        label=_("Rules"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 12, "lang": "ja", "spellcheck": "false"}),
        help_text=_(
            "One a line, in X’s own syntax. You pay for every post that any of them finds."
        ),
    )

    def __init__(self, source: Source, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        self.source = source

    def clean_rules(self) -> list[str]:
        # To X a full-width space is part of a word.
        lines = [" ".join(line.split()) for line in self.cleaned_data["rules"].splitlines()]
        longest, most = MAX_LENGTH[self.source.kind], MAX_RULES[self.source.kind]
        for number, line in enumerate(lines, 1):
            if len(line) > longest:
                raise forms.ValidationError(
                    _("Line %(line)d has %(length)d characters; X allows %(limit)d.")
                    % {"line": number, "length": len(line), "limit": longest}
                )
        rules = list(dict.fromkeys(filter(None, lines)))
        if len(rules) > most:
            raise forms.ValidationError(
                _("This source can have %(limit)d rules at most.") % {"limit": most}
            )
        return rules


class DraftForm(forms.Form):
    queries = forms.ModelMultipleChoiceField(
        Query.objects.filter(enabled=True),
        label=_("Desk queries"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    prefecture = forms.ChoiceField(
        label=_("A prefecture and its municipalities"),
        required=False,
        choices=[("", "—"), *((name, name) for name in PREFECTURES)],
    )
    places = forms.CharField(
        label=_("Other place names"),
        required=False,
        max_length=2_000,
        help_text=_("With spaces between. Given queries and places, a post must match both."),
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")

    def clean(self) -> None:
        if not (self.errors or any(self.cleaned_data.values())):
            raise forms.ValidationError(_("Choose a query or a place to start from."))

    def rules(self) -> Iterator[str]:
        chosen = self.cleaned_data
        places = re.findall(r"[^\s,、，]+", chosen["places"])
        if chosen["prefecture"]:
            places += places_in(chosen["prefecture"])
        return draft_rules([parse(query.source) for query in chosen["queries"]], places)
