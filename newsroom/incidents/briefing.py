"""Plain-text summaries to paste elsewhere: an incident's brief, and the shift handover."""

from dataclasses import dataclass

from django.db.models import Prefetch, Q, QuerySet
from django.template.loader import render_to_string

from newsroom.incidents.models import Event, Incident, Note, Permission, Report, VerificationChange
from newsroom.incidents.region import RegionFilter
from newsroom.incidents.selection import IncidentSelection, Shown
from newsroom.incidents.tally import Standing
from newsroom.incidents.verification import FALSE
from newsroom.posts.models import Post

MAX_ACCOUNTS, MAX_DENIALS, MAX_PICTURES = 8, 3, 24
SHIFT_HOURS = 12
MAX_WORKED_ON, MAX_UNTOUCHED = 300, 20


def shown_reports(incident: Incident) -> QuerySet[Report]:
    reports = incident.reports.exclude(standing=Standing.WITHDRAWN).filter(post__deleted_at=None)
    return reports.select_related("post__checked").order_by("at", "post")


def pictures(incident: Incident) -> list[tuple[Post, bool]]:
    """The posts that have pictures, each with whether they are cleared."""
    reports = shown_reports(incident).filter(pictures=True).exclude(standing=Standing.COPY)
    return [(report.post, is_cleared(report.post)) for report in reports[:MAX_PICTURES]]


def is_cleared(post: Post) -> bool:
    """Whether its pictures may go on air: verified, and with permission."""
    checked = getattr(post, "checked", None)
    granted = checked is not None and checked.permission == Permission.GRANTED
    return granted and post.verification == "verified"


def verification_changes(incident: Incident) -> QuerySet[VerificationChange]:
    """Found through its posts, so that they follow a merge or a split."""
    changes = VerificationChange.objects.filter(post__report__incident=incident)
    return changes.select_related("editor", "post__checked")


def _overturned(incident: Incident) -> list[VerificationChange]:
    """Findings against a post or its pictures that a later save replaced."""
    against = Q(state=FALSE) & ~Q(post__checked__state=FALSE)
    refused = Q(permission=Permission.REFUSED) & ~Q(post__checked__permission=Permission.REFUSED)
    return list(verification_changes(incident).filter(against | refused, post__deleted_at=None))


def brief(incident: Incident, link: str = "") -> str:
    reports = shown_reports(incident)
    accounts = reports.filter(standing__in=[Standing.WITNESS, Standing.REPEAT])
    best = accounts.order_by("-post__verification", "-life_at_risk", "-score", "at")[:MAX_ACCOUNTS]
    denials = reports.filter(standing=Standing.DENIAL)[:MAX_DENIALS]
    context = {
        "incident": incident,
        "link": link,
        "accounts": [report.post for report in sorted(best, key=lambda report: report.at)],
        "denials": [report.post for report in denials],
        "pictures": pictures(incident),
        "overturned": _overturned(incident),
        "notes": incident.notes.filter(event=Event.NOTE).select_related("editor"),
    }
    return _render_text("incidents/brief.txt", context)


@dataclass(frozen=True, slots=True)
class Handover:
    worked_on: list[Incident]  # of any age and place; each has its `written` notes
    untouched: list[Incident]  # the top-ranked of this shift
    left_out: int

    @property
    def text(self) -> str:
        return _render_text("incidents/handover.txt", {"handover": self})


def handover() -> Handover:
    written = Note.objects.filter(event=Event.NOTE).select_related("editor")
    # As a subquery, or SQLite would walk the ranks of every incident.
    handled = Incident.objects.filter(handled=True).values("id")
    worked_on = IncidentSelection(Shown.OPEN).incidents().filter(id__in=handled)
    this_shift = IncidentSelection(Shown.OPEN, RegionFilter.OURS, hours=SHIFT_HOURS)
    untouched = this_shift.incidents().filter(handled=False)
    with_notes = worked_on.prefetch_related(Prefetch("notes", written, "written"))
    left_out = max(0, worked_on.count() - MAX_WORKED_ON) + untouched[MAX_UNTOUCHED:].count()
    return Handover(list(with_notes[:MAX_WORKED_ON]), list(untouched[:MAX_UNTOUCHED]), left_out)


def _render_text(template: str, context: dict[str, object]) -> str:
    """Drops the template's indentation and empty lines. A line of ¶ becomes an empty one."""
    lines = (line.strip() for line in render_to_string(template, context).splitlines())
    return "\n".join("" if line == "¶" else line for line in lines if line)
