"""People in danger. Each is heard once by each destination, whatever incident their post joins."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.db.models import Min, Q, QuerySet

from classifier.labels import Harm
from newsroom.alerts.models import AlertReason
from newsroom.incidents.models import Report
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.posts.models import Post

SAME_DANGER_SECONDS = 3 * 3600
_POST_FIELDS = ("post__places", "post__area", "post__lookalike")
_FIELDS = (
    "at",
    "standing",
    "author_hash",
    "category",
    "harm",
    "incident__pinned",
    "incident__area",
)


@dataclass(frozen=True, slots=True)
class Plea:
    post: int
    incident: int
    at: float
    author: int | None
    category: str
    harm: str
    area: int  # 0 is unknown
    address: str  # from the prefecture down, so that a rougher one is a prefix
    first_post: int  # in these words, which may be its own
    is_copy: bool  # by its author, or by being one of a flood

    @property
    def reason(self) -> AlertReason:
        return AlertReason.LIFE if self.first_post == self.post else AlertReason.POSSIBLE_COPY


def worth_hearing(reports: QuerySet[Report]) -> QuerySet[Report]:
    """The first-hand pleas, and of those filed as copies the first from each area."""
    pleas = reports.filter(life_at_risk=True, score__gt=0)
    copies = pleas.filter(
        standing=Standing.COPY, claim=Standing.WITNESS, post__lookalike__isnull=False
    )
    firsts = copies.values("original_post_id", "post__area").annotate(first=Min("id"))
    return pleas.filter(Q(standing__in=FIRST_HAND) | Q(id__in=firsts.values("first")))


def read_pleas(reports: QuerySet[Report]) -> list[Plea]:
    """Oldest first. One that names no place is where its author's posts in its incident are."""
    rows = reports.select_related("post__lookalike", "incident").only(*_FIELDS, *_POST_FIELDS)
    pleas = [_plea(report) for report in rows.filter(life_at_risk=True).order_by("at", "id")]
    unplaced = {plea.author for plea in pleas if plea.author and not plea.area}
    placed = Report.objects.filter(author_hash__in=unplaced, post__area__gt=0).order_by("at")
    areas = {row[:2]: row[2] for row in placed.values_list("author_hash", "incident", "post__area")}
    return [
        plea if plea.area else replace(plea, area=areas.get((plea.author, plea.incident), 0))
        for plea in pleas
    ]


def _plea(report: Report) -> Plea:
    post, incident = report.post, report.incident
    lookalike = getattr(post, "lookalike", None)
    return Plea(
        post=post.pk,
        incident=incident.pk,
        at=report.at,
        author=report.author_hash,
        category=report.category,
        harm=report.harm,
        area=post.area | (incident.area if incident.pinned else 0),
        address=_address(post),
        first_post=lookalike.first_post_id if lookalike else post.pk,
        is_copy=report.standing == Standing.COPY or bool(lookalike and lookalike.in_flood),
    )


def _address(post: Post) -> str:
    if not post.places:
        return ""
    place = post.found_places[0]
    return "".join(dict.fromkeys([place.prefecture, place.municipality, place.name]))


class HeardPleas:
    """Those that one destination has been alerted to."""

    def __init__(self, pleas: Iterable[Plea] = ()) -> None:
        self._posts: set[int] = set()
        self._first_posts: set[int] = set()
        self._by_author: dict[int | None, list[Plea]] = defaultdict(list)
        self._hurt_by_incident: dict[int, list[Plea]] = defaultdict(list)
        for plea in pleas:
            self.add(plea)

    def add(self, plea: Plea) -> None:
        self._posts.add(plea.post)
        self._first_posts.add(plea.first_post)
        if plea.author:
            self._by_author[plea.author].append(plea)
        if plea.harm == Harm.HURT:
            self._hurt_by_incident[plea.incident].append(plea)

    def has_its_words(self, plea: Plea) -> bool:
        return plea.first_post in self._first_posts

    def is_new(self, plea: Plea) -> bool:
        """Whether it may be of someone else, or says more exactly where they are."""
        if plea.post in self._posts or (plea.is_copy and self.has_its_words(plea)):
            return False
        # Many bystanders tell of one person who lies hurt.
        casualties = self._hurt_by_incident[plea.incident] if plea.harm == Harm.HURT else []
        return not any(
            heard.address.startswith(plea.address) and abs(plea.at - heard.at) < SAME_DANGER_SECONDS
            for heard in (*self._by_author[plea.author], *casualties)
        )
