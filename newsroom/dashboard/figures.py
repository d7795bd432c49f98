"""The dashboard's charts. A post counts when it was received, a verdict when it was given."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from statistics import median

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.labels import Verdict
from newsroom.official.lead_time import lead_times
from newsroom.posts.choices import CATEGORIES
from newsroom.posts.counting import counts_since, totals_since
from newsroom.posts.models import Counted, Post
from newsroom.rules.models import Query
from newsroom.rules.muting import only_muted
from newsroom.web.charts import ChartTable, Series, percentage

PERIODS = {1: gettext_lazy("24 hours"), 7: gettext_lazy("7 days"), 30: gettext_lazy("30 days")}
DEFAULT_DAYS = 7


@dataclass(frozen=True)
class Period:
    unit: str
    labels: list[str]
    edges: list[datetime]  # one more than there are labels

    @property
    def start(self) -> datetime:
        return self.edges[0]

    @property
    def hourly(self) -> bool:
        return self.edges[1] - self.start == timedelta(hours=1)


def period_of(days: int) -> Period:
    """Up to and including the present hour, or today."""
    hour = timezone.localtime().replace(minute=0, second=0, microsecond=0)
    if days == 1:
        edges = [hour.astimezone(UTC) + timedelta(hours=step) for step in range(-23, 2)]
        return Period(_("Hour"), [f"{timezone.localtime(at):%H:%M}" for at in edges[:-1]], edges)
    edges = [hour.replace(hour=0) + timedelta(days=step) for step in range(1 - days, 2)]
    return Period(_("Day"), [f"{at:%m-%d}" for at in edges[:-1]], edges)


def volume(period: Period) -> ChartTable:
    received = [counts.total() for counts in _by_slot(Counted.RECEIVED, period)]
    return ChartTable(
        _("Volume"),
        period.unit,
        period.labels,
        [Series(_("Posts"), received)],
        note=_("Posts received, live or imported."),
    )


def leads_by_category(period: Period) -> ChartTable:
    muted = only_muted(Post.objects.filter(lead=True)).filter(received_at__gte=period.start)
    flagged = totals_since(Counted.FLAGGED, period.start)
    flagged -= Counter(dict(muted.values_list("category").annotate(Count("id"))))
    confirmed = totals_since(Counted.CONFIRMED, period.start)
    names = CATEGORIES | ({"": _("No category")} if "" in {*flagged, *confirmed} else {})
    names = names if flagged or confirmed else {}
    return ChartTable(
        _("Leads by category"),
        _("Category"),
        [str(name) for name in names.values()],
        [
            Series(_("Confirmed by editors"), [confirmed[code] for code in names]),
            Series(_("Flagged by the model"), [flagged[code] for code in names]),
        ],
        note=_("The editor's category where one was given, or else the model's."),
    )


def time_to_verdict(period: Period) -> ChartTable:
    waits = _by_slot(Counted.WAITED if period.hourly else Counted.WAITED_BY_DAY, period)
    medians, slowest = zip(*(_quantiles(minutes, 0.5, 0.9) for minutes in waits), strict=True)
    return ChartTable(
        _("Time to verdict"),
        period.unit,
        period.labels,
        [
            Series(_("Median"), list(medians)),
            Series(_("90th percentile"), list(slowest)),
        ],
        note=_("Minutes from receiving a post to its first verdict."),
        details=[Series(_("Posts"), [minutes.total() for minutes in waits])],
    )


def lead_time(period: Period) -> ChartTable:
    edges = [edge.timestamp() for edge in period.edges[:-1]]
    slots: list[list[int]] = [[] for _edge in edges]
    for published_at, minutes in lead_times(period.start):
        slots[bisect_right(edges, published_at) - 1].append(minutes)
    ahead = [[minutes for minutes in slot if minutes >= 0] for slot in slots]
    behind = [[-minutes for minutes in slot if minutes < 0] for slot in slots]
    return ChartTable(
        _("Lead time"),
        period.unit,
        period.labels,
        [
            Series(_("Minutes ahead"), [median(each) if each else None for each in ahead]),
            Series(_("Minutes behind"), [median(each) if each else None for each in behind]),
        ],
        note=_("From a story’s first witness to the first official or news item on it. Medians."),
        details=[
            Series(_("Stories ahead"), list(map(len, ahead))),
            Series(_("Stories behind"), list(map(len, behind))),
        ],
    )


def precision(period: Period) -> ChartTable:
    verdicts = _by_slot(Counted.CHECKED, period)
    reviewed = [counts.total() for counts in verdicts]
    right = [counts[Verdict.LEAD] for counts in verdicts]
    shares = [part / whole if whole else None for part, whole in zip(right, reviewed, strict=True)]
    return ChartTable(
        _("The model's precision"),
        period.unit,
        period.labels,
        [Series(_("Precision"), shares)],
        format=percentage,
        top=1,
        note=_("Leads among the reviewed posts that the model had flagged, without relays."),
        details=[Series(_("Confirmed leads"), right), Series(_("Reviewed"), reviewed)],
    )


def query_yield(period: Period) -> ChartTable:
    matched, leads, noise = (
        totals_since(kind, period.start)
        for kind in (Counted.MATCHED, Counted.QUERY_LEADS, Counted.QUERY_NOISE)
    )
    names = {str(query.pk): str(query) for query in Query.objects.only("name")}
    order = [*sorted(names, key=lambda id: -leads[id]), ""] if matched or leads or noise else []
    return ChartTable(
        _("Yield of each query"),
        _("Query"),
        [names.get(id, _("No query")) for id in order],
        [
            Series(_("Confirmed leads"), [leads[id] for id in order]),
            Series(_("Marked as noise"), [noise[id] for id in order]),
        ],
        note=_("Verdicts on the posts that each query matched."),
        details=[Series(_("Matches"), [matched[id] if id else None for id in order])],
    )


def _by_slot(kind: Counted, period: Period) -> list[Counter[str]]:
    edges = [edge.timestamp() for edge in period.edges[:-1]]
    slots: list[Counter[str]] = [Counter() for _edge in edges]
    for hour, key, posts in counts_since(kind, period.start).values_list("hour", "key", "posts"):
        slots[bisect_right(edges, hour) - 1][key] += posts
    return slots


def _quantiles(waits: Counter[str], *shares: float) -> list[float | None]:
    """By nearest rank, so each is a wait that some post really had."""
    minutes = sorted(waits, key=float)
    ranks = list(accumulate(waits[each] for each in minutes))
    if not (posts := waits.total()):
        return [None for _share in shares]
    return [float(minutes[bisect_left(ranks, share * posts)]) for share in shares]
