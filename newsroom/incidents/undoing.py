"""Undoing a line of an incident's log."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.incidents.editing import apply, locked, refresh
from newsroom.incidents.merging import unmerge
from newsroom.incidents.models import PLACE, Event, Incident, Note


@transaction.atomic
def undo(note: Note, editor: User) -> Incident:
    """Refused if what it set has changed since. Of a merge, such later decisions just stay."""
    locked(note.incident)
    note = Note.objects.select_related("incident").get(pk=note.pk)
    incident = note.incident
    if not note.can_be_undone:
        raise ValidationError(_("This cannot be undone, or has been undone already."))
    if note.merged and note.merged["into"] != incident.pk:
        raise ValidationError(_("Undo the later merge first."))
    restored = {
        name: _parsed(name, old)
        for name, (old, new) in note.changes.items()
        if getattr(incident, name) == _parsed(name, new)
    }
    if not note.merged and restored.keys() != note.changes.keys():
        raise ValidationError(_("This has changed since, so it cannot be undone."))
    if not restored.keys() >= note.changes.keys() & set(PLACE):  # it was pinned after the merge
        for name in (*PLACE, "precision", "pinned", "place_confirmed"):
            restored.pop(name, None)

    Note.objects.filter(pk=note.pk).update(undone=True)
    apply(incident, editor, Event.UNDONE, note.event, **restored)
    if note.merged:
        unmerge(note, editor)
    elif note.event == Event.PINNED or "place_confirmed" in restored:
        refresh([incident])
    if not incident.notes.filter(undone=False, editor__isnull=False).exclude(event=Event.UNDONE):
        incident.handled = False
        incident.save(update_fields=["handled"])
    return incident


def _parsed(name: str, value: Any) -> Any:
    """A value as the model has it, from the log's JSON."""
    field: Any = Incident._meta.get_field(name)
    return None if value is None else field.to_python(value)
