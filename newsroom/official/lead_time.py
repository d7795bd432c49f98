"""How many minutes an incident's first witness came before the authorities and the news."""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Min, Q

from newsroom.incidents.models import Incident, Report
from newsroom.incidents.tally import Standing
from newsroom.posts.models import Post

MAX_ITEMS = 20
# By claim, since an outlet's item counts even where another has used the same words.
_PUBLISHED = (Standing.OFFICIAL, Standing.NEWS)


@dataclass(frozen=True, slots=True)
class PublishedItem:
    """A feed's item, or a post by a watched authority or outlet."""

    post: Post
    is_official: bool
    published_at: datetime
    minutes_ahead: int | None  # negative if it came first; None if there is no witness


def first_witness_at(incident: Incident) -> float | None:
    witnesses = incident.reports.filter(standing=Standing.WITNESS)
    return witnesses.order_by("at").values_list("at", flat=True).first()


def minutes_ahead(witness_at: float | None, published_at: float) -> int | None:
    return None if witness_at is None else round((published_at - witness_at) / 60)


def published_items(incident: Incident) -> list[PublishedItem]:
    """The earliest first."""
    reports = incident.reports.filter(claim__in=_PUBLISHED).select_related("post")
    if not (earliest := list(reports.order_by("at")[:MAX_ITEMS])):
        return []
    witness_at = first_witness_at(incident)
    return [
        PublishedItem(
            report.post,
            report.claim == Standing.OFFICIAL,
            datetime.fromtimestamp(report.at, UTC),
            minutes_ahead(witness_at, report.at),
        )
        for report in earliest
    ]


def lead_times(since: datetime) -> list[tuple[float, int]]:
    """For each witnessed incident first published since then: that time, and our lead."""
    recent = Incident.objects.filter(last_at__gte=since, witnesses__gt=0)
    published = Report.objects.filter(incident__in=recent, claim__in=_PUBLISHED)
    firsts = (
        Report.objects.filter(incident__in=published.values("incident"))
        .values("incident")
        .annotate(
            witness_at=Min("at", filter=Q(standing=Standing.WITNESS)),
            published_at=Min("at", filter=Q(claim__in=_PUBLISHED)),
        )
        .filter(published_at__gte=since.timestamp())
    )
    return [
        (published_at, lead)
        for witness_at, published_at in firsts.values_list("witness_at", "published_at")
        if (lead := minutes_ahead(witness_at, published_at)) is not None
    ]
