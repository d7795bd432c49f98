"""Validating input. A misspelt key is refused, since ignoring it would look like success."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers

from newsroom.desk.filters import split_values

MAX_ID = 2**63 - 1
MAX_UNKNOWN_NAMED = 10
JSON_TYPES: dict[type, tuple[type, ...]] = {
    serializers.BooleanField: (bool,),
    serializers.CharField: (str,),
    serializers.ChoiceField: (str,),
    serializers.IntegerField: (int, float),
    serializers.FloatField: (int, float),
}


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **options)


class ChoicesField(serializers.ListField):
    """A query parameter with several values."""


class Parameters(serializers.Serializer):
    """A URL's query string, in which every value is a string."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (key_errors := self.key_errors(data)):
            raise serializers.ValidationError(key_errors)
        return super().to_internal_value(data)

    def key_errors(self, data: Mapping[str, Any]) -> dict[str, list[str]]:
        known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
        message = _("Unknown. Use %s.") % known if known else _("Unknown.")
        unknown = [name for name in data if name not in self.fields]
        return {name: [message] for name in unknown[:MAX_UNKNOWN_NAMED]}

    @classmethod
    def read(cls, data: Any, **options: Any) -> dict[str, Any]:
        """Raises the framework's `ValidationError`."""
        if isinstance(data, QueryDict):
            lists = [
                name for name, field in cls().fields.items() if isinstance(field, ChoicesField)
            ]
            data = data.dict() | {name: split_values(data.getlist(name)) for name in lists}
        serializer = cls(data=data, **options)
        if data is None:  # JSON's null, which the framework takes for no data at all
            serializer.fail("invalid", datatype="null")
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class Body(Parameters):
    """A JSON object, in which 1 is not true and not "1"."""

    def key_errors(self, data: Mapping[str, Any]) -> dict[str, list[str]]:
        return super().key_errors(data) | {
            name: [_("The value has the wrong type.")]
            for name, field in self.fields.items()
            if data.get(name) is not None and not field.read_only
            for kind, types in JSON_TYPES.items()
            if isinstance(field, kind) and type(data[name]) not in types
        }


def parameters_of(form: type[forms.Form]) -> Any:
    """The filters of a page as `Parameters`, so that the API gains each one that the page does."""
    fields = {name: _parameter(field) for name, field in form.base_fields.items()}
    return type(f"{form.__name__}Parameters", (Parameters,), fields)


def _parameter(field: forms.Field) -> serializers.Field:
    options = {"required": False, "help_text": field.label}
    match field:
        case forms.BooleanField():
            return serializers.BooleanField(**options)
        case forms.ModelChoiceField():
            return IdField(**options)
        case forms.MultipleChoiceField():
            choices: Any = field.choices
            return ChoicesField(child=serializers.ChoiceField(choices), **options)
        case forms.ChoiceField():
            choices = field.choices
            return serializers.ChoiceField([pair for pair in choices if pair[0]], **options)
        case forms.IntegerField():
            limits = {"min_value": field.min_value, "max_value": field.max_value}
            return serializers.IntegerField(**limits, **options)
    longest = getattr(field, "max_length", None)
    return serializers.CharField(allow_blank=True, max_length=longest, **options)
