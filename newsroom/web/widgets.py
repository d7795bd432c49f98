"""Form widgets that render faster than Django's."""

from html import escape
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString


class PlainSelect(forms.Select):
    """For choices without groups. Django's own renders two templates for every option."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        options = SafeString(
            "".join(
                f'<option value="{escape(str(key))}"{" selected" * (str(key) in chosen)}>'
                f"{escape(str(label))}</option>"
                for key, label in self.choices
            )
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)
