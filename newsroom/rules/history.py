"""Describing a recorded change for the history page."""

import re
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.rules.edits import RuleEdit, model_of, rule_from
from newsroom.rules.models import LISTS, Change

_WORDS = re.compile(r"[^\s()（）]+|.", re.DOTALL)
MAX_DIFF_WORDS = 2_000  # words; comparing takes quadratic time


@dataclass(frozen=True)
class EditDescription:
    name: str
    # For each field, its label and its text in pieces that were "kept", "removed" or "added".
    fields: list[tuple[str, list[tuple[str, str]]]]


def describe(change: Change) -> list[EditDescription]:
    """Its first few edits: the fields that differ, or all that are set on a new or removed rule."""
    described = []
    for edit in (RuleEdit(*pair) for pair in change.sample):
        fields = []
        for field in model_of(change.subject)._meta.fields:
            if field.primary_key or not field.editable:
                continue
            old, new = (_display_value(field, state[field.name]) if state else "" for state in edit)
            if all(edit) and old != new:
                fields.append((field.verbose_name, _word_diff(old, new)))
            elif not all(edit) and field.name in ("source", "kind", "expires_at", "note"):
                fields += [(field.verbose_name, [("kept", old or new)])] * bool(old or new)
        described.append(EditDescription(str(rule_from(change.subject, edit.latest)), fields))
    return described


def _display_value(field: Any, stored: Any) -> str:
    value = field.to_python(stored)
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return str(LISTS[value] if field.name == "kind" else value or "")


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
