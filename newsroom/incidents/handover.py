"""What one shift leaves to the next."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.db.models import F, Prefetch, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.db.planner_hints import in_subquery
from newsroom.incidents.briefing import render_text
from newsroom.incidents.models import (
    Contact,
    Event,
    Incident,
    IncidentQuerySet,
    Note,
    Permission,
    Report,
    Status,
    Verification,
)
from newsroom.incidents.region import RegionFilter
from newsroom.incidents.selection import IncidentSelection, Shown

SHIFT_HOURS = 12
RECENT = timedelta(hours=24)  # of what was reported, checked and asked
AWAITED_FOR = timedelta(days=7)  # after which nobody expects an answer
MAX_LISTED, MAX_UNTOUCHED = 300, 20

Row = TypeVar("Row", Verification, Contact)


@dataclass(frozen=True, slots=True)
class Handover:
    """An incident has its `written` notes; a permission or contact, its `incident_id`."""

    follow_ups: list[Incident]
    worked_on: list[Incident]  # of any age and place
    reported: list[Incident]
    awaited: list[Verification]  # permissions for pictures
    contacts: list[Contact]
    untouched: list[Incident]  # the top-ranked of this shift
    left_out: int

    @property
    def sections(self) -> list[tuple[str, list[Incident]]]:
        """The lists of incidents that editors have worked on, by title, without empty ones."""
        titled = {
            _("Follow-ups"): self.follow_ups,
            _("Being worked on"): self.worked_on,
            _("Reported, and still watched"): self.reported,
        }
        return [(title, incidents) for title, incidents in titled.items() if incidents]

    @property
    def text(self) -> str:
        return render_text("incidents/handover.txt", {"handover": self})


def handover() -> Handover:
    now = timezone.now()
    checked = Report.objects.filter(post__in=Verification.objects.values("post"))
    contacted = Report.objects.filter(post__in=Contact.objects.values("post"))
    looked_into = Q(id__in=checked.values("incident")) | Q(id__in=contacted.values("incident"))
    recent, ids = Q(active_at__gte=now - RECENT), Incident.objects.values("id")
    # As subqueries, or the database would walk the ranks of every incident.
    handled = in_subquery(Subquery(ids.filter(handled=True)))
    touched = in_subquery(Subquery(ids.filter(handled=True).union(ids.filter(looked_into, recent))))
    every, open_ones = IncidentSelection().incidents(), IncidentSelection(Shown.OPEN).incidents()
    worked_on = open_ones.filter(touched, follow_up="").exclude(status=Status.REPORTED)
    reported = every.filter(handled, recent, status=Status.REPORTED, follow_up="")
    this_shift = IncidentSelection(Shown.OPEN, RegionFilter.OURS, hours=SHIFT_HOURS).incidents()
    untouched = this_shift.filter(~looked_into, handled=False)
    asked = Verification.objects.filter(permission=Permission.ASKED, post__deleted_at=None)
    return Handover(
        follow_ups=_with_notes(every.follow_ups().filter(handled)),
        worked_on=_with_notes(worked_on),
        reported=_with_notes(reported.order_by("-reported_at", "-id")),
        awaited=_with_posts(asked.filter(updated_at__gte=now - AWAITED_FOR)),
        contacts=_with_posts(Contact.objects.filter(created_at__gte=now - RECENT)),
        untouched=list(untouched[:MAX_UNTOUCHED]),
        left_out=worked_on[MAX_LISTED:].count() + untouched[MAX_UNTOUCHED:].count(),
    )


def _with_notes(incidents: IncidentQuerySet) -> list[Incident]:
    """What editors wrote, and when each story was reported or sent, and by whom."""
    told = Q(event__in=[Event.NOTE, Event.SENT]) | Q(event=Event.STATUS, text=Status.REPORTED)
    notes = Note.objects.filter(told, undone=False).select_related("editor")
    return list(incidents.prefetch_related(Prefetch("notes", notes, "written"))[:MAX_LISTED])


def _with_posts(rows: QuerySet[Row]) -> list[Row]:
    found = rows.select_related("post", "editor").annotate(incident_id=F("post__report__incident"))
    return list(found.order_by("-id")[:MAX_LISTED])
