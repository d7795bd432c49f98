"""What the log keeps of a delivery: the words that were sent, and why attempts failed."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from newsroom.alerts.messages import Excerpt, Message
from newsroom.alerts.models import Delivery, DeliveryProblem, Redaction
from newsroom.incidents.models import Incident
from newsroom.posts.fetching import lock_stored

MAX_REPORTS_READ = 500  # an incident's first, to find the posts that gave its place


@dataclass(frozen=True, slots=True)
class Failure:
    """All the attempts that failed for one cause."""

    problem: str
    http_status: int | None
    count: int
    last_at: str  # ISO 8601

    @property
    def cause(self) -> str:
        return str(DeliveryProblem(self.problem).label)

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.last_at)


def with_failure(delivery: Delivery, problem: str, http_status: int | None) -> list[dict[str, Any]]:
    """Its `failures` after one more failed attempt, the latest cause last."""
    by_cause = {(each["problem"], each["http_status"]): each for each in delivery.failures}
    count = by_cause.pop((problem, http_status), {"count": 0})["count"] + 1
    latest = Failure(problem, http_status, count, timezone.now().isoformat())
    return [*by_cause.values(), asdict(latest)]


def past_failures(delivery: Delivery) -> list[Failure]:
    """Without the one that is still its `problem`."""
    current = (delivery.problem, delivery.http_status)
    failures = (Failure(**each) for each in delivery.failures)
    return [each for each in failures if (each.problem, each.http_status) != current]


@transaction.atomic
def store_messages(delivery: Delivery, by_language: Mapping[str, Message]) -> None:
    """Replaces what an earlier attempt stored."""
    wordings = {}
    redactions: list[Redaction] = []
    for language, message in by_language.items():
        lines = [message.title, *message.lines]
        wordings[language] = {"lines": lines, "path": message.path}
        with translation.override(language):
            for excerpt in message.excerpts:
                redactions += _redactions(delivery, language, lines[excerpt.line], excerpt)
    stored = lock_stored({each.post_id for each in redactions})
    Delivery.objects.filter(id=delivery.pk).update(wordings=wordings)
    delivery.redactions.all().delete()
    Redaction.objects.bulk_create(each for each in redactions if each.post_id in stored)
    # A post may have been deleted since the message was worded.
    Redaction.objects.filter(delivery=delivery, post__deleted_at__isnull=False).apply()


def _redactions(
    delivery: Delivery, language: str, line: str, excerpt: Excerpt
) -> Iterator[Redaction]:
    source = excerpt.source
    if isinstance(source, Incident):
        headline = Incident(category=source.category, place=_("[deleted]")).headline
        posts, replacement = {*_place_sources(source)}, line.replace(excerpt.text, headline)
    elif excerpt.is_quotation:
        posts, replacement = {source.pk}, _("The quoted post has been deleted.")
    else:
        posts, replacement = {source.pk}, line.replace(excerpt.text, _("[deleted]"))
    for post in posts:
        yield Redaction(
            delivery=delivery,
            post_id=post,
            language=language,
            line=excerpt.line,
            replacement=replacement,
        )


def _place_sources(incident: Incident) -> list[int]:
    """The first post to give each name in the headline's place, unless an editor wrote that."""
    if incident.title or incident.pinned or not incident.place:
        return []
    reports = incident.reports.order_by("id").values_list(
        "post", "post__places", "post__deleted_at"
    )
    first: dict[str, int] = {}
    deleted = []  # until it is regrouped, the incident may still have the place of one of these
    for post, places, deleted_at in reports[:MAX_REPORTS_READ]:
        if deleted_at:
            deleted.append(post)
        for place in places or ():
            if place["name"] in incident.place:
                first.setdefault(place["name"], post)
    return [*first.values()] if incident.place in first else [*first.values(), *deleted]
