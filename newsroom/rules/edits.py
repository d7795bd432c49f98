"""A rule before and after an edit, in the form that the history stores."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.apps import apps

from newsroom.rules.models import Mute, Phrase, Query

AnyRule = Query | Phrase | Mute
State = dict[str, Any]  # a rule's id and the fields that people edit, as JSON


class RuleEdit(NamedTuple):
    before: State | None  # None when the rule is added
    after: State | None  # None when it is removed

    @property
    def latest(self) -> State:
        return self.after or self.before or {}


def state_of(rule: AnyRule) -> State:
    values = {
        field.name: getattr(rule, field.name) for field in rule._meta.fields if field.editable
    }
    return {
        name: value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
        for name, value in values.items()
    }


def model_of(subject: str) -> Any:
    return apps.get_model("rules", subject)


def rule_from(subject: str, state: State) -> Any:
    model = model_of(subject)
    return model(**{name: model._meta.get_field(name).to_python(state[name]) for name in state})
