"""The figures. A post counts when it was received, and a verdict when it was given."""

from collections import Counter
from itertools import pairwise
from math import ceil

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Value
from django.utils.translation import gettext as _

from classifier.labels import Verdict
from newsroom.config.charts import Figures, Series, percentage
from newsroom.desk.dashboard.periods import Period
from newsroom.posts.archive import ARCHIVE
from newsroom.posts.choices import CATEGORIES
from newsroom.posts.models import Annotation, Post
from newsroom.rules.models import Query, QueryMatch
from newsroom.rules.muting import without_muted


def volume(period: Period) -> Figures:
    # One count per slot is read from the index alone; grouping by day would convert every time.
    first, *rest = (
        Post.objects.filter(received_at__gte=start, received_at__lt=end)
        .values(slot=Value(slot))
        .annotate(posts=Count("*"))
        .values_list("slot", "posts")
        for slot, (start, end) in enumerate(pairwise(period.edges))
    )
    counts = dict(first.union(*rest, all=True))
    received = [counts.get(slot, 0) for slot in range(len(period.labels))]
    return Figures(
        _("Volume"),
        period.unit,
        period.labels,
        [Series(_("Posts"), received)],
        note=_("Posts received, live or imported."),
    )


def leads_by_category(period: Period) -> Figures:
    leads = without_muted(Post.objects.filter(lead=True, received_at__gte=period.start))
    flagged = dict(leads.values_list("category").annotate(posts=Count("*")))
    confirmed = Counter(
        by_editor or by_model
        for by_editor, by_model in _settled(period)
        .filter(verdict=Verdict.LEAD)
        .values_list("category", "post__category")
    )
    names = CATEGORIES | ({"": _("No category")} if "" in {*flagged, *confirmed} else {})
    names = names if flagged or confirmed else {}
    return Figures(
        _("Leads by category"),
        _("Category"),
        [str(name) for name in names.values()],
        [
            Series(_("Confirmed by editors"), [confirmed[code] for code in names]),
            Series(_("Flagged by the model"), [flagged.get(code, 0) for code in names]),
        ],
        note=_("The editor's category where one was given, or else the model's."),
    )


def time_to_verdict(period: Period) -> Figures:
    verdicts = Annotation.objects.in_force().exclude(editor__username=ARCHIVE)
    earlier = verdicts.filter(post=OuterRef("post"), created_at__lt=period.start)
    firsts = (
        verdicts.filter(~Exists(earlier), created_at__gte=period.start)
        .values_list("post", "post__received_at")
        .annotate(given=Min("created_at"))
    )
    waits: list[list[float]] = [[] for _label in period.labels]
    for _post, received, given in firsts.iterator():
        waits[period.slot(given)].append(max((given - received).total_seconds(), 0) / 60)
    return Figures(
        _("Time to verdict"),
        period.unit,
        period.labels,
        [
            Series(_("Median"), [_quantile(minutes, 0.5) for minutes in waits]),
            Series(_("90th percentile"), [_quantile(minutes, 0.9) for minutes in waits]),
        ],
        note=_("Minutes from receiving a post to its first verdict."),
        details=[Series(_("Posts"), [len(minutes) for minutes in waits])],
    )


def precision(period: Period) -> Figures:
    flagged = _settled(period).filter(model_lead=True).exclude(verdict=Verdict.RELAY)
    reviewed, right = [0] * len(period.labels), [0] * len(period.labels)
    for given, verdict in flagged.values_list("created_at", "verdict").iterator():
        reviewed[period.slot(given)] += 1
        right[period.slot(given)] += verdict == Verdict.LEAD
    shares = [part / whole if whole else None for part, whole in zip(right, reviewed, strict=True)]
    return Figures(
        _("The model's precision"),
        period.unit,
        period.labels,
        [Series(_("Precision"), shares)],
        format=percentage,
        top=1,
        note=_("Leads among the reviewed posts that the model had flagged, without relays."),
        details=[Series(_("Confirmed leads"), right), Series(_("Reviewed"), reviewed)],
    )


def query_yield(period: Period) -> Figures:
    matches = QueryMatch.objects.filter(post__received_at__gte=period.start)
    matched = dict(matches.values_list("query").annotate(posts=Count("*")))
    # Joined to its matches, a post comes once for each query, or once under None.
    verdicts = {
        query: (leads, noise)
        for query, leads, noise in _settled(period)
        .values_list("post__query_matches__query")
        .annotate(
            leads=Count("id", Q(verdict=Verdict.LEAD)), noise=Count("id", Q(verdict=Verdict.NOISE))
        )
    }
    names: dict[int | None, str] = dict(Query.objects.values_list("id", "name"))
    order = [*sorted(names, key=lambda id: -verdicts.get(id, (0, 0))[0]), None]
    order = order if matched or verdicts else []
    return Figures(
        _("Yield of each query"),
        _("Query"),
        [names.get(id, _("No query")) for id in order],
        [
            Series(_("Confirmed leads"), [verdicts.get(id, (0, 0))[0] for id in order]),
            Series(_("Marked as noise"), [verdicts.get(id, (0, 0))[1] for id in order]),
        ],
        note=_("Verdicts on the posts that each query matched."),
        details=[Series(_("Matches"), [matched.get(id, 0) if id else None for id in order])],
    )


def _settled(period: Period) -> QuerySet[Annotation]:
    return Annotation.objects.settled().filter(
        ~Q(editor__username=ARCHIVE), created_at__gte=period.start
    )


def _quantile(values: list[float], share: float) -> float | None:
    """By nearest rank, so it is a wait that some post really had."""
    return sorted(values)[ceil(share * len(values)) - 1] if values else None
