"""A card: a post with its matched queries, copies and verdicts, as one editor sees it."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from classifier.labels import Verdict
from classifier.text import query
from newsroom.accounts.models import User
from newsroom.db.bulk import in_values, with_related
from newsroom.db.prepared import prepared, prepared_objects
from newsroom.desk.highlighting import Segment, highlight
from newsroom.desk.pagination import count_copies
from newsroom.desk.plea_copies import PleaCopies, plea_copies_of
from newsroom.incidents.models import HEADLINE_FIELDS, Incident, Report
from newsroom.incidents.tally import Standing
from newsroom.incidents.verification import contacts_by_post
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.posts.fetching import posts_by_id, standing_corrections, standing_verdicts
from newsroom.posts.models import Annotation, Correction, Post
from newsroom.posts.storing import storable
from newsroom.rules.models import Mark, Query, QueryMatch
from newsroom.rules.watching import watched_authors
from newsroom.scoring.batches import columns_of
from newsroom.scoring.judge import Finding
from newsroom.web.starter_names import shown_name

_stamped_fields = attrgetter(*(f.attname for f in Post._meta.fields if f.name != "query_spans"))


@dataclass(frozen=True)
class Card:
    post: Post
    queries: list[str]
    copies: int = 1  # with the post itself
    own: Annotation | None = None
    others: list[Annotation] = field(default_factory=list)
    plea_copies: PleaCopies | None = None  # of a plea that has been copied
    corrections: list[Correction] = field(default_factory=list)  # the standing ones
    viewer_id: int | None = None
    report: Report | None = None  # with its incident
    mark: str = ""  # a team lead's, on its author
    contacted_by: list[str] = field(default_factory=list)  # editors who wrote to its author

    @property
    def incident(self) -> Incident | None:
        return self.report.incident if self.report else None

    @property
    def standing(self) -> str:
        """In its incident, unless it is a plain witness or another mark says the same."""
        unmarked = (Standing.WITNESS, Standing.DENIAL, Standing.FALSE)
        return self.report.standing if self.report and self.report.standing not in unmarked else ""

    @property
    def mark_name(self) -> str:
        return str(Mark(self.mark).label) if self.mark else ""

    @property
    def segments(self) -> list[Segment]:
        return highlight(self.post)

    @property
    def percent(self) -> int:
        # Rounded first, or 0.29 would show as 28.
        return int(round(100 * (self.post.score or 0), 6))

    @property
    def is_doubtful(self) -> bool:
        """Neither the model nor a correction says that it reports anything real."""
        return not (self.post.lead or self.post.verdict == Verdict.RELAY or self.corrections)

    @property
    def phrases(self) -> list[tuple[str, str]]:
        """What each phrase in the text is, and how it is written there."""
        text = self.post.text
        found = [(str(PHRASE_KINDS[kind]), text[a:b]) for kind, a, b in self.post.phrases]
        return list(dict.fromkeys(found))

    @property
    def contents(self) -> tuple[object, ...]:
        """Everything that its HTML shows, but for verdicts and the words of a search."""
        corrections = [each.pk for each in self.corrections]
        story = self.incident and (self.incident.pk, self.incident.headline, self.incident.status)
        around = self.queries, self.copies, self.plea_copies, self.mark, self.contacted_by
        return _stamped_fields(self.post), around, story, self.standing, corrections

    @property
    def pressed(self) -> str:
        """The name of the button to show as pressed, for the editor's own verdict."""
        if not self.own:
            return ""
        return "not_for_us" if self.own.not_for_us else self.own.verdict

    @property
    def verdicts(self) -> list[Annotation]:
        return [*self.others, self.own] if self.own else self.others

    @property
    def ruling(self) -> Annotation | None:
        rulings = [verdict for verdict in self.verdicts if verdict.ruling]
        return max(rulings, key=lambda verdict: verdict.pk, default=None)

    @property
    def disputed(self) -> bool:
        """Whether the verdicts differ, even if a ruling has settled it."""
        return len({verdict.verdict for verdict in self.verdicts}) > 1

    @property
    def stamp(self) -> str:
        """Changes with its HTML. In two parts, so that a verdict leaves selected text alone."""
        parts = self.contents, sorted(verdict.pk for verdict in self.verdicts)
        return ".".join(f"{zlib.crc32(repr(part).encode()):x}" for part in parts)

    def seen_by(self, editor: User) -> "Card":
        standing = {each.editor_id: each for each in sorted(self.verdicts, key=lambda v: v.pk)}
        own = standing.pop(editor.pk, None)
        return replace(self, own=own, others=[*standing.values()], viewer_id=editor.pk)


def cards_for(posts: Sequence[Post], editor: User) -> list[Card]:
    """A fixed number of database queries, however many posts, and one for each copied plea."""
    if not posts:
        return []
    ids = {post.pk for post in posts}
    queries, verdicts = defaultdict(list), defaultdict(list)
    for post_id, name in _query_names(ids):
        queries[post_id].append(shown_name(name))
    for verdict in standing_verdicts(ids):
        verdicts[verdict.post_id].append(verdict)
    copies = count_copies({post.copy_key for post in posts})
    plea_copies = plea_copies_of(posts)
    corrected = [post.pk for post in posts if post.uncorrected]
    corrections = standing_corrections(corrected)
    listed = with_related(_listed_reports(ids), "incident", HEADLINE_FIELDS)
    reports, contacts = {report.post_id: report for report in listed}, contacts_by_post(posts)
    marks = {id: account.mark for id, account in watched_authors(posts).items()}
    cards = []
    for post in posts:
        card = Card(
            post,
            queries[post.pk],
            copies=copies.get(post.copy_key, 1),
            others=verdicts[post.pk],
            plea_copies=plea_copies.get(post.pk),
            corrections=list(corrections.get(post.pk, {}).values()),
            report=reports.get(post.pk),
            mark=marks.get(post.pk, ""),
            contacted_by=[contact.editor.username for contact in contacts[post.pk]],
        )
        cards.append(card.seen_by(editor))
    return cards


@prepared
def _query_names(ids: Collection[int]) -> QuerySet[Any]:
    matches = QueryMatch.objects.filter(in_values("post", ids)).order_by("query")
    return matches.values_list("post", "query__name")


@prepared_objects
def _listed_reports(ids: Collection[int]) -> QuerySet[Report]:
    reports = Report.objects.filter(in_values("post", ids), incident__posts__gt=0)
    return reports.exclude(standing=Standing.WITHDRAWN).only("post", "standing", "incident")


def cards_by_id(ids: Collection[int], editor: User, search: str = "") -> dict[int, Card]:
    """The words of `search` are highlighted like those of a query."""
    posts = posts_by_id(ids)
    if search and posts:
        words = query.QueryMatcher({search: query.parse(search)})
        for post in posts:
            post.query_spans += words.match(post.text).get(search, ())
    return {card.post.pk: card for card in cards_for(posts, editor)}


def preview_card(text: str, finding: Finding) -> Card:
    """For a text that is not stored."""
    names = map(str, Query.objects.filter(pk__in=finding.matches))
    return Card(Post(text=storable(text), **columns_of(finding)), list(names))
