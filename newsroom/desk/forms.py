"""The desk's forms and fields, apart from its filters."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from newsroom.posts.incoming import MAX_TEXT_LENGTH, MAX_URL_LENGTH

MAX_IDS = 1_000
_PLAIN_IDS = re.compile(r"[1-9][0-9]{0,17}(?:,[1-9][0-9]{0,17})*")
ID = forms.IntegerField(min_value=1, max_value=2**63 - 1)
PAGE = forms.IntegerField(
    min_value=1,
    max_value=200,
    required=False,
    error_messages=dict.fromkeys(
        ["invalid", "min_value", "max_value"],
        _("A list has pages 1 to 200. Narrow the filters to see further."),
    ),
)


class IdsField(forms.Field):
    """Such as `3,17,4`."""

    def to_python(self, value: Any) -> list[int]:
        ids = value.split(",", MAX_IDS) if value else []
        if len(ids) > MAX_IDS:
            raise forms.ValidationError(_("At most %d posts are taken at a time.") % MAX_IDS)
        if _PLAIN_IDS.fullmatch(value or ""):  # as in every poll, where `clean` would be slow
            return list(map(int, ids))
        return [ID.clean(id) for id in ids]


class ColumnNameForm(forms.Form):
    name = forms.CharField(label=_("Name"), label_suffix="", max_length=60)


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # A browser sends each line break as two characters.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class TypedTextForm(forms.Form):
    text = TextField(
        label=_("Text"),
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 5, "lang": "ja", "autofocus": True}),
    )
    url = forms.URLField(
        label=_("Link to the original"),
        help_text=_("Optional. It is kept only if you add the post."),
        max_length=MAX_URL_LENGTH,
        assume_scheme="https",
        required=False,
    )

    def clean_url(self) -> str:
        url = self.cleaned_data["url"]
        if url and not url.lower().startswith(("http://", "https://")):
            raise forms.ValidationError(_("Give a link that begins with https://."))
        return url
