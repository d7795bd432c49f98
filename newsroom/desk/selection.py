"""Which posts a list shows. Pages, columns, exports and the API all ask this one value."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classifier.text.query import parse
from newsroom.incidents.region import Where, located
from newsroom.posts import search
from newsroom.posts.models import Annotation, Post
from newsroom.rules.models import QueryMatch
from newsroom.rules.muting import without_muted

# A period with fewer posts is sorted whole. Walking down the scores would pass every older post.
FEW_POSTS = 5_000


class Show(models.TextChoices):
    OPEN = "open", _("To review")
    REVIEWED = "reviewed", _("Reviewed")
    ALL = "all", _("All")
    DISPUTED = "disputed", _("Editors disagree")
    SET_ASIDE = "set_aside", _("Could not be scored")


class Order(models.TextChoices):
    SCORE = "score", _("Likeliest leads first")
    NEWEST = "newest", _("Last received first")


@dataclass(frozen=True, slots=True)
class Selection:
    """With no argument: every post that is neither deleted nor muted, last received first."""

    q: str = ""  # in the query language
    query: int | None = None  # the id of one of the desk's queries
    category: str = ""  # as the model gave it to a lead
    where: str = Where.ANYWHERE  # or a prefecture
    source: str = ""
    author: str = ""
    min_score: float = 0  # from 0 to 1
    hours: int = 0  # since it was received, so that an old file shows at once; 0 is no limit
    leads: bool = False
    uncaught: bool = False  # leads that match none of the desk's queries
    media: bool = False
    with_muted: bool = False
    show: str = Show.ALL
    order: str = Order.NEWEST  # by score leaves out posts that have none yet

    def posts(self) -> QuerySet[Post]:
        """Copies are not folded. Raises `QuerySyntaxError` for a faulty `q`."""
        posts = self._by_verdicts().filter(*self._conditions())
        if not self.with_muted:
            posts = without_muted(posts)
        if self.order == Order.SCORE and self.show != Show.SET_ASIDE:
            return self._ranked(posts)
        # The search index gives its matches in this order, which spares sorting them.
        return posts.order_by("-id") if self.q else posts.order_by("-received_at", "-id")

    def _by_verdicts(self) -> QuerySet[Post]:
        posts = Post.objects.present()
        verdicts = Annotation.objects.filter(self._within("created_at"))
        match self.show:
            case Show.OPEN:
                return posts.filter(
                    ~Exists(Annotation.objects.in_force().filter(post=OuterRef("pk")))
                )
            case Show.REVIEWED:
                return posts.filter(pk__in=verdicts.in_force().values("post"))
            case Show.DISPUTED:
                return posts.filter(pk__in=verdicts.disputed().values("post"))
            case Show.SET_ASIDE:
                return posts.set_aside()
        return posts

    def _conditions(self) -> list[Q]:
        wanted = [
            (self.query, Q(query_matches__query=self.query)),
            (self.category, Q(category=self.category)),
            (self.show != Show.SET_ASIDE, located(self.where)),
            (self.source, Q(source=self.source)),
            (self.author, Q(author=self.author)),
            (self.min_score, Q(score__gte=self.min_score)),
            (self.hours, self._within("received_at")),
            (self._leads_only, Q(lead=True)),
            (self.uncaught, Q(~Exists(QueryMatch.objects.filter(post=OuterRef("pk"))))),
            (self.media, ~Q(media=[])),
            (self.q, search.matches(parse(self.q)) if self.q else Q()),
        ]
        return [condition for given, condition in wanted if given]

    def _ranked(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        period = Post.objects.filter(self._within("received_at"))
        if self._leads_only:
            posts = posts.filter(pk__in=period.filter(lead=True).values("pk"))
        elif self.hours and not period[FEW_POSTS:].exists():
            posts = posts.filter(pk__in=period.values("pk"))
        return posts.ranked()  # type: ignore[attr-defined]

    @property
    def _leads_only(self) -> bool:
        return self.leads or self.uncaught or bool(self.category)

    def _within(self, field: str) -> Q:
        since = timezone.now() - timedelta(hours=self.hours)
        return Q(**{f"{field}__gte": since}) if self.hours else Q()
