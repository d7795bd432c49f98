"""Refusing a form whose stored values changed after it was opened.

The form carries a digest of each value that it was opened with. A refusal lists what is stored
now, keeps what was typed, and carries the new digests, so that a second save goes through.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets
from django.db import transaction
from django.forms.models import model_to_dict
from django.http import Http404, HttpRequest
from django.utils.choices import flatten_choices
from django.utils.crypto import salted_hmac
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _

FIELD = "opened_with"


class _InputWithoutId(forms.HiddenInput):
    """A page may have several guarded forms."""

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return super().get_context(name, value, None)


class _OpenedWithField(forms.Field):
    widget = _InputWithoutId

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class StaleGuard(forms.Form):
    """Goes first among a form's bases. Save the form with `save_if_current`."""

    opened_with = _OpenedWithField(required=False)
    secret_fields: tuple[str, ...] = ()  # never shown in a refusal, like any password input

    def read_stored(self) -> Mapping[str, Any] | None:
        """Lock what the form edits, and return its values in the shape of `initial`.

        None if it has gone. This default serves a `ModelForm`.
        """
        instance = self.instance  # type: ignore[attr-defined]
        if instance.pk is None:
            return {}
        stored = instance._meta.default_manager.select_for_update().filter(pk=instance.pk).first()
        return stored and model_to_dict(stored, list(self.fields))

    def save_if_current(self, save: Callable[[], object]) -> bool:
        """Validate, then check and call `save` in one transaction. False leaves form errors.

        A `ValidationError` from `save` becomes one of them.
        """
        if not self.is_valid():
            return False
        try:
            with transaction.atomic():
                if self.check_current():
                    save()
        except forms.ValidationError as error:
            self.add_error(None, error.messages)
        return not self.errors

    def check_current(self) -> bool:
        """Call it in the saving transaction, after validation. False leaves form errors."""
        if (stored := self.read_stored()) is None:
            self.add_error(None, _("Not saved: this was removed after you opened it."))
            return False
        opened = _parsed(self.data.get(self.add_prefix(FIELD)))
        changed = [
            self[name]
            for name, value in stored.items()
            if name in opened and name in self.fields
            # If a colleague has stored just what this user typed, nothing is overwritten.
            if _digest(self[name], value) not in (opened[name][0], _typed_digest(self[name]))
        ]
        if not changed:
            return True
        heading = _(
            "Not saved: this was changed after you opened it. "
            "Check the form, then save again. This is stored now:"
        )
        lines = [f"{field.label}: {self._shown(field, stored[field.name])}" for field in changed]
        self.add_error(None, [heading, *lines])
        data = self.data.copy()  # type: ignore[attr-defined]
        data[self.add_prefix(FIELD)] = self._snapshot(stored)
        for field in changed:
            # A second save must not undo a change to a field that this user left alone.
            untouched = opened[field.name][0] == _typed_digest(field)
            if untouched and not self._is_secret(field):
                data.setlist(field.html_name, _as_sent(field, stored[field.name]) or [""])
        self.data = data
        return False

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == FIELD:
            return self.initial.get(FIELD) or self._snapshot({})
        return super().get_initial_for_field(field, field_name)

    def full_clean(self) -> None:
        super().full_clean()
        getattr(self, "cleaned_data", {}).pop(FIELD, None)

    def _snapshot(self, stored: Mapping[str, Any]) -> str:
        """Each field's digest, and its label for `typed_values`."""
        return json.dumps(
            {
                field.name: [
                    _digest(field, stored.get(field.name, field.initial)),
                    "" if self._is_secret(field) or field.is_hidden else str(field.label),
                ]
                for field in self
                if field.name != FIELD and not field.field.disabled
            },
            ensure_ascii=False,
        )

    def _is_secret(self, field: forms.BoundField) -> bool:
        return field.name in self.secret_fields or field.widget_type == "password"

    def _shown(self, field: forms.BoundField, value: Any) -> str:
        if self._is_secret(field):
            return "••••"
        if isinstance(field.field, forms.BooleanField):
            return _("Yes") if value else _("No")
        choices: Any = flatten_choices(getattr(field.field, "choices", []))
        labels = {str(key): str(label) for key, label in choices}
        return ", ".join(labels.get(text, text) for text in _as_sent(field, value) or [""]) or "–"


class StaleGuardAdmin(admin.ModelAdmin):
    """Goes first among the bases of a `ModelAdmin`, whose change view is one transaction."""

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if obj is None:
            return super().get_form(request, obj, change=change, **kwargs)
        base = kwargs.pop("form", self.form)
        guarded = type(base.__name__, (_AdminGuard, base), {})
        return super().get_form(request, obj, change=change, form=guarded, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or FIELD in flatten_fieldsets(fieldsets):
            return fieldsets
        return [*fieldsets, (None, {"fields": [FIELD], "classes": ["hidden"]})]

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        found = super().get_object(request, object_id, from_field)
        if found is None and FIELD in request.POST:
            raise Http404  # whose page keeps what was typed, unlike the admin's redirect
        return found


class _AdminGuard(StaleGuard):
    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            self.check_current()


def typed_values(request: HttpRequest) -> list[tuple[str, str]]:
    """The labels and values that a guarded form sent, without its secrets."""
    return [
        (label, typed)
        for name, (_hash, label) in _parsed(request.POST.get(FIELD)).items()
        if label and (typed := ", ".join(request.POST.getlist(name)))
    ]


def _parsed(snapshot: str | None) -> dict[str, tuple[str, str]]:
    """Empty for a request that came from no page, and so can overwrite nothing unseen."""
    try:
        return {
            name: (digest, label) for name, (digest, label) in json.loads(snapshot or "").items()
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _as_sent(field: forms.BoundField, value: Any) -> list[str]:
    """A stored or a submitted value, as a browser would send it from this field."""
    if isinstance(field.field, forms.BooleanField):
        return ["on"] if field.field.to_python(value) else []
    shown = field.field.widget.format_value(field.field.prepare_value(value))
    texts = shown if isinstance(shown, list) else [shown or ""]
    return sorted(filter(None, (normalize_newlines(text).strip() for text in texts)))


def _digest(field: forms.BoundField, value: Any) -> str:
    """Keyed, so that a page gives away nothing about a stored secret."""
    text = json.dumps(_as_sent(field, value))
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:16]


def _typed_digest(field: forms.BoundField) -> str:
    return _digest(field, field.data)
