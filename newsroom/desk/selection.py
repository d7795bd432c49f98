"""Which posts a list shows. Pages, columns, exports and the API all use a `Selection`."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.db import connection, models
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.expressions import BaseExpression
from django.db.models.functions import Cast, Lower
from django.db.models.lookups import Exact, GreaterThan, In
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classifier.signals.places.prefectures import PREFECTURES
from classifier.text.query import parse
from newsroom.db.planner_hints import ExistsForRow, in_subquery
from newsroom.db.prepared import FromNow
from newsroom.desk.query_planner import Candidates, Plan, period_start
from newsroom.incidents.models import Report, in_queue
from newsroom.incidents.region import RegionFilter, desk_prefectures, located
from newsroom.posts import search
from newsroom.posts.choices import damage_bits, importances_from
from newsroom.posts.models import Annotation, Post
from newsroom.posts.models.post import (
    BY_PRIORITY,
    BY_SCORE,
    GRADED,
    HAS_HANDLE,
    HAS_MEDIA,
    MAY_BE_LOCAL,
    SET_ASIDE,
    flagged,
)
from newsroom.rules.models import QueryMatch
from newsroom.rules.muting import without_muted

Filter = tuple[Q, Candidates | None]  # what a post must pass, and where to look for those that do


class Show(models.TextChoices):
    OPEN = "open", _("To review")
    REVIEWED = "reviewed", _("Reviewed")
    ALL = "all", _("All")
    DISPUTED = "disputed", _("Editors disagree")
    SET_ASIDE = "set_aside", _("Could not be scored")


class Order(models.TextChoices):
    PRIORITY = "priority", _("Most important first")
    SCORE = "score", _("Likeliest leads first")
    NEWEST = "newest", _("Last received first")


RANKINGS: dict[str, tuple[str, ...]] = {Order.PRIORITY: BY_PRIORITY, Order.SCORE: BY_SCORE}


@dataclass(frozen=True, slots=True)
class Selection:
    """With no argument: every post that is neither deleted nor muted, last received first."""

    q: str = ""  # in the query language
    query: int | None = None  # the id of one of the desk's queries
    category: tuple[str, ...] = ()  # leads to which the model gave any of these
    not_category: tuple[str, ...] = ()
    importance: str = ""  # the lowest
    harm: tuple[str, ...] = ()  # any of these
    damage: tuple[str, ...] = ()  # any of these
    where: str = RegionFilter.ANYWHERE  # or a prefecture
    source: str = ""
    author: str = ""
    network: str = ""
    min_score: float = 0  # from 0 to 1
    hours: int = 0  # since it was received, so that an old file shows at once; 0 is no limit
    leads: bool = False
    uncaught: bool = False  # leads that match none of the desk's queries
    media: bool = False
    with_muted: bool = False
    show: str = Show.ALL
    order: str = Order.NEWEST  # the others leave out posts that have no score yet

    def posts(self) -> QuerySet[Post]:
        """Copies are not folded. Raises `QuerySyntaxError` for a faulty `q`."""
        *_shorter, whole = self.plan().prefixes()
        return whole

    def plan(self) -> Plan:
        posts, candidates = self._filtered(local=self._is_local())
        first_id, few = 0, False
        if self.hours:
            first_id, few = period_start(timezone.now() - timedelta(hours=self.hours))
        ranking = RANKINGS[self.order] if self.is_ranked else ()
        return Plan(posts, candidates, first_id, few, ranking)

    # Open pages ask for the same selections every second, and one takes milliseconds to build.
    @lru_cache(maxsize=64)  # noqa: B019 - a selection is a small value
    def _filtered(self, *, local: bool) -> tuple[QuerySet[Post], list[Candidates]]:
        filters = [
            *self._by_content(),
            *self._by_grade(),
            *self._by_judgement(local=local),
            *self._by_verdicts(),
        ]
        posts = Post.objects.present().filter(*(condition for condition, _where in filters))
        if not self.with_muted:
            posts = without_muted(posts)
        if self.show == Show.OPEN:
            handled = Report.objects.filter(post=OuterRef("pk")).exclude(in_queue("incident__"))
            posts = posts.filter(~ExistsForRow(handled))
        if self.hours:
            posts = posts.filter(received_at__gte=FromNow(-timedelta(hours=self.hours)))
        return posts, [candidates for _condition, candidates in filters if candidates]

    def _by_content(self) -> Iterator[Filter]:
        every = Post.objects.all()
        if self.author:
            # On Bluesky, pages show the handle and `author` is the DID.
            named = every.filter(HAS_HANDLE, author_handle=self.author.lower()).order_by("-id")
            authors = [Value(self.author), Subquery(named.values("author")[:1])]
            yield _is("author", *authors), Candidates.of(every.filter(author__in=authors))
        if self.network:
            its_posts = Candidates.of(every.filter(network=self.network), in_order=False)
            yield _is("network", Value(self.network)), its_posts
        if self.q:
            query = parse(self.q)
            yield search.matches_per_row(query), Candidates(*search.select_matches(query))
        if self.query:
            matches = QueryMatch.objects.filter(query=self.query)
            matched = Q(ExistsForRow(matches.filter(post=OuterRef("pk"))))
            yield matched, Candidates.of(matches, "post", clustered=True)
        if self.source:
            alike = every.filter(Exact(Lower("source"), Lower(Value(self.source))))
            yield Q(source=self.source), Candidates.of(alike, clustered=True)
        if self.media:
            # Given `[]` as a parameter, SQLite would check each candidate's row again.
            yield HAS_MEDIA, Candidates("SELECT id FROM posts_post WHERE NOT (media = '[]')", ())

    def _by_grade(self) -> Iterator[Filter]:
        wanted = Q()
        if self.importance:
            wanted &= Q(importance__in=importances_from(self.importance))
        if self.harm:
            wanted &= Q(harm__in=self.harm)
        if self.damage:
            wanted &= Q(GreaterThan(F("damage").bitand(damage_bits(self.damage)), 0))
        if wanted:
            graded = Post.objects.filter(GRADED, wanted)
            yield GRADED & wanted, Candidates.of(graded, clustered=True)

    def _by_judgement(self, *, local: bool) -> Iterator[Filter]:
        leads = Post.objects.filter(lead=True)
        if self.category:
            in_category = Q(category__in=self.category)
            yield in_category, Candidates.of(leads.filter(in_category), clustered=True)
        if self.not_category:
            yield ~Q(category__in=self.not_category), None
        if self.uncaught:
            yield Q(~ExistsForRow(QueryMatch.objects.filter(post=OuterRef("pk")))), None
        if self.leads or self.uncaught or self.category:
            if self.is_ranked and self.order == Order.SCORE:
                yield flagged(True), None
            else:
                yield Q(lead=True), Candidates.of(leads, clustered=True)
        if self.where == RegionFilter.UNKNOWN and self.show != Show.SET_ASIDE:
            yield located(self.where), None
        elif local:
            here = located(self.where) & MAY_BE_LOCAL
            yield here, Candidates.of(Post.objects.filter(here))
        if self.min_score:
            high = Q(score__gte=self.min_score)
            indexed = high & flagged(False, True)
            candidates = Candidates.of(Post.objects.present().filter(indexed), in_order=False)
            # SQLite would use that index however many pass, and PostgreSQL would read all of it.
            yield high if connection.vendor == "sqlite" else indexed, candidates
        if self.is_ranked:
            yield Q(score__isnull=False), None

    def _by_verdicts(self) -> Iterator[Filter]:
        reviewed = ExistsForRow(Annotation.objects.in_force().filter(post=OuterRef("pk")))
        match self.show:
            case Show.OPEN:
                yield Q(~reviewed), None
            case Show.REVIEWED:
                yield Q(reviewed), Candidates.of(Annotation.objects.all(), "post")
            case Show.DISPUTED:
                several = Annotation.objects.values("post").alias(n=Count("id")).filter(n__gt=1)
                disputed = Annotation.objects.filter(post__in=several).disputed()
                yield in_subquery(Subquery(disputed.values("post"))), None
            case Show.SET_ASIDE:
                yield SET_ASIDE, Candidates.of(Post.objects.set_aside(), in_order=False)

    def _is_local(self) -> bool:
        if self.show == Show.SET_ASIDE:
            return False
        return (
            bool(desk_prefectures())
            if self.where == RegionFilter.OURS
            else self.where in PREFECTURES
        )

    @property
    def is_ranked(self) -> bool:
        return self.order in RANKINGS and self.show != Show.SET_ASIDE


def _is(field: str, *values: BaseExpression) -> Q:
    """As an expression, or SQLite would find every such post by the field's index and sort them."""
    return Q(In(Cast(field, TextField()), list(values)))
