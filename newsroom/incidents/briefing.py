"""Incidents in words that can be pasted elsewhere: the brief, and the shift handover."""

from dataclasses import dataclass

from django.db.models import Prefetch, QuerySet
from django.template.loader import render_to_string

from newsroom.incidents.matching.tally import Standing
from newsroom.incidents.models import Event, Incident, Note, Permission, Report
from newsroom.incidents.region import RegionFilter
from newsroom.incidents.selection import IncidentSelection, Shown
from newsroom.posts.models import Post

ACCOUNTS, DENIALS, PICTURES = 8, 3, 24  # the most posts of each kind that are shown
SHIFT_HOURS = 12
MOST_WORKED_ON, MOST_UNTOUCHED = 300, 20


def shown_reports(incident: Incident) -> QuerySet[Report]:
    reports = incident.reports.exclude(standing=Standing.WITHDRAWN).filter(post__deleted_at=None)
    return reports.select_related("post__checked").order_by("at", "post")


def with_pictures(incident: Incident) -> list[Report]:
    return list(
        shown_reports(incident).filter(pictures=True).exclude(standing=Standing.COPY)[:PICTURES]
    )


def is_cleared(post: Post) -> bool:
    """Whether its pictures may go on air: verified, and with permission."""
    checked = getattr(post, "checked", None)
    granted = checked is not None and checked.permission == Permission.GRANTED
    return granted and post.verification == "verified"


def brief(incident: Incident, link: str = "") -> str:
    reports = shown_reports(incident)
    accounts = reports.filter(standing__in=[Standing.WITNESS, Standing.REPEAT])
    best = accounts.order_by("-post__verification", "-life_at_risk", "-score", "at")[:ACCOUNTS]
    context = {
        "incident": incident,
        "link": link,
        "accounts": [report.post for report in sorted(best, key=lambda report: report.at)],
        "denials": [report.post for report in reports.filter(standing=Standing.DENIAL)[:DENIALS]],
        "pictures": [(report.post, is_cleared(report.post)) for report in with_pictures(incident)],
        "notes": incident.notes.filter(event=Event.NOTE).select_related("editor"),
    }
    return _text("incidents/brief.txt", context)


@dataclass(frozen=True, slots=True)
class Handover:
    worked_on: list[Incident]  # however old, and wherever; each has its `written` notes
    untouched: list[Incident]  # the highest of this shift
    left_out: int

    @property
    def text(self) -> str:
        return _text("incidents/handover.txt", {"handover": self})


def handover() -> Handover:
    written = Note.objects.filter(event=Event.NOTE).select_related("editor")
    # As a subquery, or SQLite would walk the ranks of every incident.
    handled = Incident.objects.filter(handled=True).values("id")
    worked_on = IncidentSelection(Shown.OPEN).incidents().filter(id__in=handled)
    this_shift = IncidentSelection(Shown.OPEN, RegionFilter.OURS, hours=SHIFT_HOURS)
    untouched = this_shift.incidents().filter(handled=False)
    with_notes = worked_on.prefetch_related(Prefetch("notes", written, "written"))
    left_out = max(0, worked_on.count() - MOST_WORKED_ON) + untouched[MOST_UNTOUCHED:].count()
    return Handover(list(with_notes[:MOST_WORKED_ON]), list(untouched[:MOST_UNTOUCHED]), left_out)


def _text(template: str, context: dict[str, object]) -> str:
    """The templates are indented to be read. A line of ¶ is a blank one."""
    lines = (line.strip() for line in render_to_string(template, context).splitlines())
    return "\n".join("" if line == "¶" else line for line in lines if line)
