"""Bringing back a story that was reported, snoozed or dismissed, when its posts say more."""

from typing import Any

from django.utils import timezone

from classifier.labels import Harm, Importance
from newsroom.incidents.models import Event, FollowUp, Incident, Note, Status
from newsroom.incidents.tally import Standing, Tally

WATCH_COLUMNS = ("status", "assignee_id", "snoozed_until", "follow_up", "follow_up_at")


def watch(incident: Incident, before: Tally, tally: Tally) -> dict[str, Any]:
    """The columns that change, now that the stored incident's tally has changed."""
    if not incident.handled:
        return {}
    if incident.status == Status.DISMISSED:
        if not _ends_dismissal(incident, before, tally):
            return {}
        Note.objects.create(incident=incident, event=Event.RETURNED)
        return {"status": Status.NEW, "assignee_id": None}
    watched = incident.status == Status.REPORTED or incident.snoozed_until
    if not watched or not (reason := _development(before, tally)):
        return {}
    if incident.follow_up:
        reason = min(reason, FollowUp(incident.follow_up), key=list(FollowUp).index)
    if reason != incident.follow_up:
        Note.objects.create(incident=incident, event=Event.FOLLOW_UP, text=reason)
    return {"follow_up": reason, "follow_up_at": timezone.now(), "snoozed_until": None}


def bring_back(incident: Incident) -> None:
    """A story that was put aside has become more important, on an authority's word."""
    incidents = Incident.objects.filter(pk=incident.pk)
    if incident.status == Status.DISMISSED:
        Note.objects.create(incident=incident, event=Event.RETURNED)
        incidents.update(status=Status.NEW, assignee=None)
    elif incident.status == Status.REPORTED or incident.snoozed_until:
        Note.objects.create(incident=incident, event=Event.FOLLOW_UP, text=FollowUp.IMPORTANCE)
        now = timezone.now()
        incidents.update(follow_up=FollowUp.IMPORTANCE, follow_up_at=now, snoozed_until=None)


def _ends_dismissal(incident: Incident, before: Tally, after: Tally) -> bool:
    outgrown = after.of(Standing.WITNESS) >= max(
        incident.returns_at, before.of(Standing.WITNESS) + 1
    )
    became_news = _grade(after) > max(_grade(before), Importance.NOTABLE.grade)
    return outgrown or became_news or after.of("life at risk") > before.of("life at risk")


def _development(before: Tally, after: Tally) -> FollowUp | None:
    gained = Tally(after.counts - before.counts)
    # Relays repeat each other, so only the first to tell of a harm is news.
    first_word_of_harm = any(
        gained.of(f"relayed {harm}") and not before.of(f"relayed {harm}") for harm in Harm
    )
    is_urgent = after.importance == Importance.URGENT
    happened = {
        FollowUp.HARM: gained.labelled(*Harm) or gained.life_at_risk or first_word_of_harm,
        FollowUp.IMPORTANCE: _grade(after) > _grade(before),
        # Its importance can rise no further, yet "it has spread to the next tank" is news.
        FollowUp.URGENT: is_urgent and gained.labelled(Importance.URGENT),
        FollowUp.DAMAGE: after.damage & ~before.damage,
        FollowUp.FOOTAGE: gained.of("footage"),
    }
    return next((reason for reason in FollowUp if happened[reason]), None)


def _grade(tally: Tally) -> int:
    return Importance(tally.importance or Importance.ROUTINE).grade
