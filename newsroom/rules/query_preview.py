"""Compares what a draft query would match with what its saved version matches."""

from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from classifier.labels import Verdict
from classifier.text.query import QueryMatcher, parse
from newsroom.db.bulk import in_values
from newsroom.posts.models import Post
from newsroom.posts.search import matching_among
from newsroom.rules.models import Query
from newsroom.rules.rescoring import RECENT
from newsroom.rules.rulebook import parsed_queries
from newsroom.rules.samples import MatchedPost, Sample, recent_posts, settled_labels

_DRAFT = 0  # no saved query has this id


@dataclass
class QueryMatches:
    """What one version of a query matches."""

    recent: list[MatchedPost] = field(default_factory=list)
    leads: int = 0
    noise: int = 0
    all_leads: int = 0

    @property
    def reviewed(self) -> int:
        return self.leads + self.noise

    @property
    def precision(self) -> float | None:
        return self.leads / self.reviewed if self.reviewed else None

    @property
    def recall(self) -> float | None:
        return self.leads / self.all_leads if self.all_leads else None


@dataclass
class Difference:
    """What one version matches and the other does not. Leads come first among the examples."""

    leads: int = 0
    noise: int = 0
    leads_alone: int = 0  # that no other query matches
    examples: list[MatchedPost] = field(default_factory=list)


@dataclass
class QueryPreview:
    source: str
    posts: int  # how many recent ones were tried
    since: datetime | None
    draft: QueryMatches = field(default_factory=QueryMatches)
    saved: QueryMatches = field(default_factory=QueryMatches)
    gained: Difference = field(default_factory=Difference)
    lost: Difference = field(default_factory=Difference)
    # Among the posts that are too old to be judged again, and so keep their matches.
    older_gained: Difference = field(default_factory=Difference)
    older_lost: Difference = field(default_factory=Difference)


def preview_query(source: str, saved: Query | None = None, *, enabled: bool = True) -> QueryPreview:
    """Raises `QuerySyntaxError`. Relays count neither for nor against, as in evaluation."""
    draft = parse(source)
    parsed = parsed_queries() | ({_DRAFT: draft} if enabled else {})
    saved_id = saved.pk if saved else None
    recent = list(recent_posts().values_list("id", flat=True))
    recent_ids, verdicts = set(recent), settled_labels([Verdict.LEAD, Verdict.NOISE])
    # The search index says which of them either version matches, and only those are read.
    either: set[int] = set()
    for compared in parsed.keys() & {_DRAFT, saved_id}:
        either |= matching_among(parsed[compared], [*recent, *verdicts])
    rows = Post.objects.filter(in_values("id", either)).values_list("id", "text", "received_at")
    posts = {id: (text, received_at) for id, text, received_at in rows}
    rescored_since = timezone.now() - RECENT

    oldest = Post.objects.filter(id__in=recent[-1:]).values_list("received_at", flat=True).first()
    preview, queries = QueryPreview(source, len(recent), oldest), QueryMatcher(parsed)
    preview.draft.all_leads = preview.saved.all_leads = [*verdicts.values()].count(Verdict.LEAD)
    for id in filter(posts.__contains__, dict.fromkeys([*recent, *verdicts])):
        text, received_at = posts[id]
        sample, is_older = Sample(id, text, verdicts.get(id, "")), received_at < rescored_since
        matches = queries.match(sample.text)
        is_recent = id in recent_ids
        is_lead, is_noise = sample.verdict == Verdict.LEAD, sample.verdict == Verdict.NOISE
        for key, other, totals, difference in (
            (_DRAFT, saved_id, preview.draft, preview.older_gained if is_older else preview.gained),
            (saved_id, _DRAFT, preview.saved, preview.older_lost if is_older else preview.lost),
        ):
            if key is None or key not in matches:
                continue
            example = MatchedPost(sample, matches[key])
            totals.recent += [example] * is_recent
            totals.leads += is_lead
            totals.noise += is_noise
            if other not in matches:
                difference.leads += is_lead
                difference.noise += is_noise
                difference.leads_alone += is_lead and len(matches) == 1
                difference.examples.append(example)
    for difference in (preview.gained, preview.lost, preview.older_gained, preview.older_lost):
        difference.examples.sort(key=lambda example: example.sample.verdict != Verdict.LEAD)
    return preview
