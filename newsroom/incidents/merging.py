"""Moving reports between incidents: merging, splitting and keeping two apart."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.db.bulk import in_values
from newsroom.incidents.counting import snapshot
from newsroom.incidents.editing import apply, locked, refresh
from newsroom.incidents.models import KIND, PLACE, Event, Incident, Note, Report, Status
from newsroom.incidents.tally import CREDITED, Standing
from newsroom.posts.models import Post

SHOWN_POSTS = 5  # of each side, before a merge
_STATUS_ORDER = [Status.DISMISSED, Status.NEW, Status.CHECKING, Status.CONFIRMED, Status.REPORTED]


@dataclass(frozen=True, slots=True)
class Side:
    incident: Incident
    posts: list[Post]  # the most important


def sides(incident: Incident, other: Incident) -> list[Side]:
    """What an editor sees before merging them."""
    pair = [each.merged_into or each for each in (incident, other)]
    _check_distinct(*pair)
    return [Side(each, _leading_posts(each)) for each in pair]


def _leading_posts(incident: Incident) -> list[Post]:
    reports = incident.reports.filter(standing__in=CREDITED, post__deleted_at=None)
    best = reports.select_related("post").order_by("-merit", "at")[:SHOWN_POSTS]
    return [report.post for report in best]


def _check_distinct(one: Incident, other: Incident) -> None:
    if one == other:
        raise ValidationError(_("These are one incident already."))


@transaction.atomic
def merge(incident: Incident, editor: User, other: Incident) -> Note:
    """`incident` takes the posts and the log of `other`, and its decisions where it has none."""
    target, source = locked(incident), locked(other)
    _check_distinct(target, source)
    text = f"#{source.pk} {source.headline}"
    note = apply(target, editor, Event.MERGED, text, **_joint_decisions(target, source))
    note.merged = {
        "incident": source.pk,
        "into": target.pk,
        "posts": list(source.reports.values_list("post", flat=True)),
        "notes": list(source.notes.values_list("id", flat=True)),
        "absorbed": list(source.absorbed.values_list("id", flat=True)),
        "description": {name: getattr(source, name) for name in (*KIND, *PLACE)},
    }
    note.save(update_fields=["merged"])
    before = snapshot(set(note.merged["posts"]))
    source.reports.update(incident=target, fixed=True)
    source.notes.update(incident=target)
    _redirect([source.pk], target)
    refresh([target, source], before)
    return note


def _joint_decisions(target: Incident, source: Incident) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "status": max(Status(target.status), Status(source.status), key=_STATUS_ORDER.index),
        "returns_at": target.returns_at + source.returns_at,
        "apart_from": sorted({*target.apart_from, *source.apart_from} - {target.pk, source.pk}),
    }
    for name in ("title", "assignee_id", "reported_at", "follow_up"):
        fields[name] = getattr(target, name) or getattr(source, name)
    # A snooze must not hide the posts of a story that is awake.
    fields["snoozed_until"] = source.snoozed_until and target.snoozed_until
    inherited: list[str] = []
    if source.is_confirmed and not target.is_confirmed:
        inherited += KIND
    if (source.pinned or source.place_confirmed) and not (target.pinned or target.place_confirmed):
        inherited += [*PLACE, "precision", "pinned", "place_confirmed"]
    return fields | {name: getattr(source, name) for name in inherited}


def unmerge(note: Note, editor: User) -> None:
    """Posts that have joined since stay, unless they copy one that goes back."""
    target, merged = note.incident, note.merged
    source = Incident.objects.get(pk=merged["incident"])
    returning = target.reports.filter(in_values("post", merged["posts"]))
    before = snapshot(_with_copies(target, returning))
    Report.objects.filter(in_values("post", before.post_ids)).update(incident=source)
    Note.objects.filter(in_values("id", merged["notes"]), incident=target).update(incident=source)
    Incident.objects.filter(in_values("id", merged["absorbed"])).update(merged_into=source)
    Incident.objects.filter(pk=source.pk).update(merged_into=None, **merged["description"])
    source.refresh_from_db()
    _mark_apart(source, target)
    apply(source, editor, Event.SPLIT, f"← #{target.pk}")
    refresh([target, source], before)


@transaction.atomic
def keep_apart(incident: Incident, editor: User, other: Incident) -> Note:
    """They are not the same, so their merge is never suggested again."""
    one, other = locked(incident), locked(other)
    _check_distinct(one, other)
    _mark_apart(one, other)
    return Note.objects.create(incident=one, editor=editor, event=Event.APART, text=f"#{other.pk}")


def _mark_apart(one: Incident, other: Incident) -> None:
    for incident, apart in ((one, other), (other, one)):
        incident.apart_from = sorted({*incident.apart_from, apart.pk})
        incident.save(update_fields=["apart_from"])


@transaction.atomic
def split(incident: Incident, editor: User, post_ids: Collection[int]) -> Incident:
    """A new incident, made of these posts. Copies move with their original."""
    incident = locked(incident)
    chosen = incident.reports.filter(post__in=post_ids)
    if not post_ids or chosen.count() != len(set(post_ids)):
        raise ValidationError(_("Choose some of this incident's posts."))
    before = snapshot(_with_copies(incident, chosen))
    moving = in_values("post", before.post_ids)
    if not incident.reports.exclude(moving).exclude(standing=Standing.WITHDRAWN).exists():
        raise ValidationError(_("Leave at least one post in this incident."))
    new = Incident.objects.create(category=incident.category)
    Report.objects.filter(moving).update(incident=new, fixed=True)
    _mark_apart(incident, new)
    apply(incident, editor, Event.SPLIT, f"→ #{new.pk}")
    apply(new, editor, Event.SPLIT, f"← #{incident.pk}")
    refresh([incident, new], before)
    return new


def _with_copies(incident: Incident, reports: QuerySet[Report]) -> set[int]:
    """The posts of the reports, and those of the incident that copy them."""
    originals = reports.exclude(standing=Standing.COPY).values("original_post_id")
    copies = incident.reports.filter(original_post_id__in=originals)
    return {post for found in (reports, copies) for post in found.values_list("post", flat=True)}


def move_reports(reports: QuerySet[Report], target: Incident) -> None:
    """With no editor, under the lock. An incident that it empties redirects to `target`."""
    before = snapshot(set(reports.exclude(incident=target).values_list("post", flat=True)))
    sources = Incident.objects.filter(in_values("id", {each.incident for each in before.entries}))
    Report.objects.filter(in_values("post", before.post_ids)).update(incident=target)
    emptied = sources.filter(handled=False, official__isnull=True, reports=None)
    _redirect(list(emptied.values_list("id", flat=True)), target)
    refresh([target, *sources], before)


def _redirect(gone: Collection[int], kept: Incident) -> None:
    absorbed = Incident.objects.filter(Q(id__in=gone) | Q(merged_into__in=gone))
    absorbed.update(merged_into=kept, disaster=None)
