"""What editors do to incidents. Each function raises `ValidationError`, and logs what it did."""

import math
from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Point
from newsroom.accounts.models import User
from newsroom.incidents.grouping import merge_reports
from newsroom.incidents.models import (
    MAX_NOTE_LENGTH,
    Event,
    GroupingLock,
    Incident,
    Note,
    Report,
    Status,
)
from newsroom.incidents.recounting import recount
from newsroom.incidents.tally import Standing
from newsroom.posts.storing import storable

REOPEN_GROWTH = 0.25  # in witnesses, and at least one, reopens a dismissed incident
_STATUS_ORDER = [Status.DISMISSED, Status.NEW, Status.CHECKING, Status.CONFIRMED, Status.REPORTED]


@transaction.atomic
def set_status(incident: Incident, editor: User, status: str) -> Incident:
    incident = locked(incident)
    if status == incident.status:
        return incident
    returns_at = incident.witnesses + max(1, math.ceil(REOPEN_GROWTH * incident.witnesses))
    return _apply(incident, editor, Event.STATUS, status, status=status, returns_at=returns_at)


@transaction.atomic
def assign(incident: Incident, editor: User, assignee: User | None) -> Incident:
    name = assignee.username if assignee else "–"
    return _apply(locked(incident), editor, Event.ASSIGNED, name, assignee=assignee)


@transaction.atomic
def rename(incident: Incident, editor: User, title: str) -> Incident:
    """An empty title restores the automatic headline."""
    title = " ".join(title.split())
    return _apply(locked(incident), editor, Event.RENAMED, title or "–", title=title)


@transaction.atomic
def add_note(incident: Incident, editor: User, text: str) -> Incident:
    if not text.strip():
        raise ValidationError(_("The note is empty."))
    MaxLengthValidator(MAX_NOTE_LENGTH)(text)
    return _apply(locked(incident), editor, Event.NOTE, storable(text.strip()))


@transaction.atomic
def set_pin(
    incident: Incident, editor: User, place: str, prefecture: str, point: Point | None
) -> Incident:
    if not (area := area_of([prefecture])):
        raise ValidationError(_("Choose a prefecture."))
    if point and not (abs(point[0]) <= 90 and abs(point[1]) <= 180):
        raise ValidationError(_("That is no latitude and longitude."))
    lat, lon = point or (None, None)
    pin = {"place": " ".join(place.split()) or prefecture, "area": area, "lat": lat, "lon": lon}
    incident = _apply(locked(incident), editor, Event.PINNED, pin["place"], pinned=True, **pin)
    return _recounted(incident)


@transaction.atomic
def clear_pin(incident: Incident, editor: User) -> Incident:
    """Go back to the place that its posts give."""
    return _recounted(_apply(locked(incident), editor, Event.PINNED, "–", pinned=False))


@transaction.atomic
def merge(incident: Incident, editor: User, other: Incident) -> Incident:
    """`incident` takes the posts and the log of `other`, and its decisions where it has none."""
    target, source = locked(incident), locked(other)
    if target == source:
        raise ValidationError(_("These are one incident already."))
    fields: dict[str, Any] = {
        "status": max(Status(target.status), Status(source.status), key=_STATUS_ORDER.index),
        "title": target.title or source.title,
        "assignee": target.assignee or source.assignee,
        "returns_at": target.returns_at + source.returns_at,
    }
    if source.pinned and not target.pinned:
        fields |= {
            name: getattr(source, name) for name in ("pinned", "place", "area", "lat", "lon")
        }
    source.reports.update(fixed=True)
    source.notes.update(incident=target)
    merge_reports(source.pk, target.pk)
    recount([source.pk])
    return _recounted(
        _apply(target, editor, Event.MERGED, f"#{source.pk} {source.headline}", **fields)
    )


@transaction.atomic
def split(incident: Incident, editor: User, post_ids: Collection[int]) -> Incident:
    """A new incident, made of these posts. Copies move with their original."""
    incident = locked(incident)
    chosen = incident.reports.filter(post__in=post_ids)
    if not post_ids or chosen.count() != len(set(post_ids)):
        raise ValidationError(_("Choose some of this incident's posts."))
    originals = chosen.exclude(standing=Standing.COPY).values("original_post_id")
    moving = incident.reports.filter(Q(post__in=post_ids) | Q(original_post_id__in=originals))
    if not incident.reports.exclude(id__in=moving).exclude(standing=Standing.WITHDRAWN).exists():
        raise ValidationError(_("Leave at least one post in this incident."))
    new = Incident.objects.create(category=incident.category)
    Report.objects.filter(id__in=moving).update(incident=new, fixed=True)
    _apply(incident, editor, Event.SPLIT, f"→ #{new.pk}")
    _recounted(incident)
    return _recounted(_apply(new, editor, Event.SPLIT, f"← #{incident.pk}"))


def locked(incident: Incident) -> Incident:
    """Take the grouping lock and reload the incident, or the one that it was merged into."""
    GroupingLock.acquire()
    current = Incident.objects.get(pk=incident.pk)
    return current.merged_into or current


def _apply(incident: Incident, editor: User, event: Event, text: Any, **fields: Any) -> Incident:
    fields |= {"handled": True, "active_at": timezone.now()}
    for name, value in fields.items():
        setattr(incident, name, value)
    incident.clean_fields(exclude=["profile"])
    incident.save(update_fields=list(fields))
    Note.objects.create(incident=incident, editor=editor, event=event, text=text)
    return incident


def _recounted(incident: Incident) -> Incident:
    recount([incident.pk])
    incident.refresh_from_db()
    return incident
