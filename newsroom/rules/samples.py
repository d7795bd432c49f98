"""The posts on which a rule is tried before it is saved."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted

SAMPLE_SIZE = 5_000  # of each kind: a fraction of a second to match, on every pause in typing
MARGIN = 60  # characters shown around the marks in a long post


@dataclass(frozen=True, slots=True)
class Sample:
    post_id: int
    text: str
    verdict: str = ""  # the editors' settled one, if any


@dataclass(frozen=True, slots=True)
class MatchedPost:
    sample: Sample
    spans: tuple[tuple[int, int], ...] = ()

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text around the first span, cut into pieces that are marked or not."""
        text, spans = self.sample.text, sorted(self.spans)
        position = max(spans[0][0] - MARGIN, 0) if spans else 0
        limit = position + 3 * MARGIN
        pieces = [("…", False)] if position else []
        for start, end in spans:
            if start < limit and end > position:
                start, end = max(start, position), min(end, limit + MARGIN)
                pieces += [(text[position:start], False), (text[start:end], True)]
                position = end
        return [*pieces, (text[position:limit] + "…" * (len(text) > max(limit, position)), False)]


def recent_posts() -> QuerySet[Post]:
    return without_muted(Post.objects.present()).order_by("-id")[:SAMPLE_SIZE]


def settled_verdicts(verdicts: Iterable[str]) -> list[Sample]:
    """The latest posts on which the desk has settled on one of these verdicts."""
    return [Sample(*row) for row in _settled(verdicts).values_list("post", "post__text", "verdict")]


def settled_labels(verdicts: Iterable[str]) -> dict[int, str]:
    """The same without their texts: each verdict by its post's id."""
    return dict(_settled(verdicts).values_list("post", "verdict"))


def _settled(verdicts: Iterable[str]) -> QuerySet[Annotation]:
    settled = Annotation.objects.settled().filter(verdict__in=verdicts, post__deleted_at=None)
    return settled.order_by("-id")[:SAMPLE_SIZE]
