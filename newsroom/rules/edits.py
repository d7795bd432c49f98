"""A rule before and after an edit, as the history stores it and as its page describes it."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.apps import apps
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.rules.models import Change, ChangeAction, Mute, Phrase, Query, WatchedAccount

AnyRule = Query | Phrase | Mute | WatchedAccount
State = dict[str, Any]  # a rule's id and the fields that people edit, as JSON
_WORDS = re.compile(r"[^\s()（）]+|.", re.DOTALL)
MAX_DIFF_WORDS = 2_000  # comparing takes quadratic time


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


def edits_from(subject: str, pairs: list[Any]) -> list[RuleEdit]:
    """From the history. A field that was added since they were recorded has its default."""
    return [
        RuleEdit(*(state and state_of(rule_from(subject, state)) for state in pair))
        for pair in pairs
    ]


def model_of(subject: str) -> Any:
    return apps.get_model("rules", subject)


def rule_from(subject: str, state: State) -> Any:
    model = model_of(subject)
    return model(**{name: model._meta.get_field(name).to_python(state[name]) for name in state})


@dataclass(frozen=True)
class EditDescription:
    name: str
    # For each field, its label and its text in pieces that were "kept", "removed" or "added".
    fields: list[tuple[str, list[tuple[str, str]]]]


def describe(change: Change) -> list[EditDescription]:
    """Its first few edits: the fields that differ, or all that are set on a new or removed rule."""
    described = []
    for edit in edits_from(change.subject, change.sample):
        fields = []
        for field in model_of(change.subject)._meta.fields:
            if field.primary_key or not field.editable:
                continue
            old, new = (_display_value(field, state[field.name]) if state else "" for state in edit)
            if field.name == "expires_at" and (all(edit) or (edit.after and change.reverts_id)):
                old, new = old or _("Never") * bool(edit.before), new or _("Never")
            if all(edit) and old != new:
                fields.append((field.verbose_name, _word_diff(old, new)))
            elif not all(edit) and field.name in ("source", "kind", "expires_at", "note", "mark"):
                fields += [(field.verbose_name, [("kept", old or new)])] * bool(old or new)
        described.append(EditDescription(str(rule_from(change.subject, edit.latest)), fields))
    return described


def expiry_notes(reverted: Change, reverting: Change) -> list[str]:
    """What a revert has done to expiries that its user may not expect."""
    permanent = ended = 0
    for before, after in reverting.edits:
        if after and (expires_at := after.get("expires_at")):
            ended += datetime.fromisoformat(expires_at) <= timezone.now()
        elif after:
            permanent += bool(
                before.get("expires_at") if before else reverted.action == ChangeAction.EXPIRED
            )
    notes = {
        _("Now without an expiry, and in force until removed: %d."): permanent,
        _("Ending at once, because the earlier expiry has passed: %d."): ended,
    }
    return [note % count for note, count in notes.items() if count]


def _display_value(field: Any, stored: Any) -> str:
    value = field.to_python(stored)
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return str(dict(field.choices)[value] if field.choices else value or "")


def _word_diff(old: str, new: str) -> list[tuple[str, str]]:
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    if len(before) + len(after) > MAX_DIFF_WORDS:
        return [("removed", old), ("added", new)]
    pieces = []
    for operation, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        removed_text, added_text = "".join(before[a:b]), "".join(after[c:d])
        pieces += (
            [("kept", removed_text)]
            if operation == "equal"
            else [("removed", removed_text), ("added", added_text)]
        )
    return [piece for piece in pieces if piece[1]]
