"""What editors do to an incident. Each function raises `ValidationError`, and logs what it did."""

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.signals.places.place import Point
from newsroom.accounts.models import User
from newsroom.incidents.counting import Snapshot, snapshot
from newsroom.incidents.disasters import follow_disasters
from newsroom.incidents.models import (
    CONFIRMED,
    MAX_NOTE_LENGTH,
    Event,
    GroupingLock,
    Incident,
    Note,
    Status,
)
from newsroom.incidents.pins import corrected_place
from newsroom.incidents.recounting import recount
from newsroom.posts.storing import storable

REOPEN_GROWTH = 0.25  # in witnesses, and at least one, reopens a dismissed incident
MAX_SNOOZE_MINUTES = 24 * 60
_SEEN = {"follow_up": "", "snoozed_until": None}


def _locked_unless_taken(incident: Incident, editor: User) -> Incident:
    """One key must not remove a story from the colleague who is working on it."""
    incident = locked(incident)
    if incident.assignee not in (None, editor) and not incident.is_queued:
        raise ValidationError(_("%(editor)s has taken this.") % {"editor": incident.assignee})
    return incident


@transaction.atomic
def take(incident: Incident, editor: User) -> Note:
    incident = _locked_unless_taken(incident, editor)
    untouched = incident.status in (Status.NEW, Status.DISMISSED)
    status = Status.CHECKING if untouched else incident.status
    return apply(incident, editor, Event.TAKEN, "", assignee_id=editor.pk, status=status, **_SEEN)


@transaction.atomic
def dismiss(incident: Incident, editor: User) -> Note:
    """Of a story that was reported, only the follow-up is dismissed, so it stays watched."""
    incident = _locked_unless_taken(incident, editor)
    if incident.status == Status.REPORTED:
        return apply(incident, editor, Event.SEEN, "", **_SEEN)
    return _change_status(incident, editor, Status.DISMISSED)


@transaction.atomic
def snooze(incident: Incident, editor: User, minutes: int) -> Note:
    """It comes back then, or sooner as a follow-up."""
    if not 0 < minutes <= MAX_SNOOZE_MINUTES:
        raise ValidationError(_("Snooze for 1 to %(most)d minutes.") % {"most": MAX_SNOOZE_MINUTES})
    incident = _locked_unless_taken(incident, editor)
    until = (timezone.now() + timedelta(minutes=minutes)).replace(microsecond=0)
    status = Status.NEW if incident.status == Status.DISMISSED else incident.status
    fields = _SEEN | {"snoozed_until": until, "status": status}
    return apply(incident, editor, Event.SNOOZED, f"→ {timezone.localtime(until):%H:%M}", **fields)


@transaction.atomic
def set_status(incident: Incident, editor: User, status: str) -> Incident:
    """Also to the status that it has, if that ends a follow-up or a snooze."""
    incident = locked(incident)
    if status == incident.status and not (incident.follow_up or incident.snoozed_until):
        return incident
    return _change_status(incident, editor, status).incident


def _change_status(incident: Incident, editor: User, status: str) -> Note:
    was_confirmed, confirms = incident.is_confirmed, status in CONFIRMED
    fields = _SEEN | {
        "status": status,
        "returns_at": incident.witnesses + max(1, math.ceil(REOPEN_GROWTH * incident.witnesses)),
        # Nobody has confirmed a place that was unknown, so posts may still supply it.
        "place_confirmed": confirms and bool(incident.place),
    }
    if status == Status.REPORTED:
        fields["reported_at"] = timezone.now().replace(microsecond=0)
    note = apply(incident, editor, Event.STATUS, status, **fields)
    if was_confirmed != confirms:
        refresh([incident])
    return note


@transaction.atomic
def assign(incident: Incident, editor: User, assignee: User | None) -> Incident:
    name, id = (assignee.username, assignee.pk) if assignee else ("–", None)
    return apply(locked(incident), editor, Event.ASSIGNED, name, assignee_id=id).incident


@transaction.atomic
def rename(incident: Incident, editor: User, title: str) -> Incident:
    """An empty title restores the automatic headline."""
    title = " ".join(title.split())
    return apply(locked(incident), editor, Event.RENAMED, title or "–", title=title).incident


@transaction.atomic
def add_note(incident: Incident, editor: User, text: str) -> Incident:
    if not text.strip():
        raise ValidationError(_("The note is empty."))
    MaxLengthValidator(MAX_NOTE_LENGTH)(text)
    return apply(locked(incident), editor, Event.NOTE, storable(text.strip())).incident


@transaction.atomic
def set_pin(
    incident: Incident, editor: User, place: str, prefecture: str, point: Point | None
) -> Incident:
    """Without a point, it gets that of the place's name."""
    incident = locked(incident)
    pin = corrected_place(incident, place, prefecture, point)
    apply(incident, editor, Event.PINNED, pin["place"], pinned=True, **pin)
    refresh([incident])
    return incident


@transaction.atomic
def clear_pin(incident: Incident, editor: User) -> Incident:
    """Go back to the place that its posts give."""
    incident = locked(incident)
    apply(incident, editor, Event.PINNED, "–", pinned=False, place_confirmed=False, precision="")
    refresh([incident])
    return incident


def locked(incident: Incident) -> Incident:
    """Take the grouping lock and reload the incident, or the one that it was merged into."""
    GroupingLock.acquire()
    current = Incident.objects.defer("profile").get(pk=incident.pk)
    return current.merged_into or current


def apply(incident: Incident, editor: User, event: Event, text: str, **fields: Any) -> Note:
    """Store an editor's decision, and log it with what it replaced."""
    changes = {name: [getattr(incident, name), value] for name, value in fields.items()}
    fields |= {"handled": True, "active_at": timezone.now()}
    for name, value in fields.items():
        setattr(incident, name, value)
    incident.clean_fields([each.name for each in Incident._meta.fields if each.name not in fields])
    incident.save(update_fields=list(fields))
    return Note.objects.create(
        incident=incident, editor=editor, event=event, text=text, changes=changes
    )


def refresh(incidents: Iterable[Incident], changed: Snapshot | None = None) -> None:
    """Recount them and reload them, after a decision or after `changed` reports were written."""
    by_id = {incident.pk: incident for incident in incidents}
    recount(by_id, changed=changed or snapshot([]))
    follow_disasters(by_id)
    for incident in by_id.values():
        incident.refresh_from_db()
