"""Whether the desk is making progress: its heartbeats, and the oldest item in each queue.

The banner, the status page, the metrics, the outage alerts and `/healthz` all read this.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.alerts.outbox import sendable, try_again
from newsroom.incidents.models import Incident
from newsroom.incidents.queue import (
    ALERT_QUEUE,
    GROUPING_QUEUE,
    request_alert_check,
    request_grouping,
)
from newsroom.jobs.clock import is_recent, recent
from newsroom.jobs.models import SILENT_AFTER, Heartbeat, SetAsideItem
from newsroom.posts.models import Lane, Post
from newsroom.posts.queue import oldest_unscored, request_rescoring
from newsroom.rules.models import Change
from newsroom.rules.rescoring import CHANGE_QUEUE
from newsroom.sources.uploads.importer import IMPORT_QUEUE
from newsroom.training import runs

OUTAGE_AFTER = timedelta(minutes=2)
BULK_OUTAGE_AFTER = timedelta(hours=1)  # where one large item may keep the next waiting
# A job that sets everything aside keeps its queue empty, so this many count as an outage too.
FAILING_ITEMS, FAILING_PERIOD = 10, timedelta(minutes=15)
SET_ASIDE_SHOWN_FOR = timedelta(hours=24)
PART_LABELS = {
    "scoring": pgettext_lazy("part", "scoring"),
    "training": pgettext_lazy("part", "training"),
    "grouping": pgettext_lazy("part", "grouping"),
    "alerts": pgettext_lazy("part", "alerts"),
    "live": pgettext_lazy("part", "live"),
    "imports": pgettext_lazy("part", "imports"),
    "scheduler": pgettext_lazy("part", "scheduler"),
    "retention": pgettext_lazy("part", "retention"),
}


@dataclass(frozen=True)
class WatchedQueue:
    name: str
    label: Any  # a lazy text
    part: str
    oldest: Callable[[], datetime | None]  # when its longest-waiting item was queued
    behind_after: timedelta = timedelta(seconds=30)
    outage_after: timedelta = OUTAGE_AFTER
    item_page: str = ""  # the route that takes a set-aside item's id
    retry: Callable[[list[int]], object] | None = None  # queues such items again


def _earliest(rows: QuerySet[Any], field: str) -> datetime | None:
    return rows.order_by("id").values_list(field, flat=True).first()


QUEUES = (
    WatchedQueue(
        "scoring",
        _("Scoring live posts"),
        "scoring",
        lambda: oldest_unscored(Lane.PLEA, Lane.PROMISING, Lane.LIVE),
        item_page="desk:post",
        retry=lambda ids: request_rescoring(Post.objects.filter(id__in=ids)),
    ),
    WatchedQueue(
        "scoring_imports",
        _("Scoring imported posts"),
        "scoring",
        lambda: oldest_unscored(Lane.IMPORT),
        outage_after=BULK_OUTAGE_AFTER,
    ),
    WatchedQueue(
        GROUPING_QUEUE.name,
        _("Grouping into incidents"),
        "grouping",
        lambda: _earliest(GROUPING_QUEUE.waiting(), "queued_at"),
        item_page="desk:post",
        retry=lambda ids: request_grouping(_existing(Post, ids)),
    ),
    WatchedQueue(
        ALERT_QUEUE.name,
        _("Checking alert rules"),
        "alerts",
        lambda: _earliest(ALERT_QUEUE.waiting(), "queued_at"),
        item_page="incidents:incident",
        retry=lambda ids: request_alert_check(_existing(Incident, ids)),
    ),
    WatchedQueue(
        "deliveries",
        _("Sending alerts"),
        "alerts",
        lambda: _earliest(sendable().filter(attempts=0), "due_at"),
        item_page="alerts:delivery",
        retry=lambda ids: try_again(Q(id__in=ids)),
    ),
    WatchedQueue(
        CHANGE_QUEUE.name,
        _("Applying changed rules"),
        "scheduler",
        lambda: _earliest(CHANGE_QUEUE.waiting(), "created_at"),
        behind_after=timedelta(minutes=15),
        outage_after=BULK_OUTAGE_AFTER,
        retry=lambda ids: Change.objects.filter(id__in=ids).update(pending=True),
    ),
    WatchedQueue(
        IMPORT_QUEUE.name,
        _("Importing files"),
        "imports",
        lambda: _earliest(IMPORT_QUEUE.claimable(), "queued_at"),
        behind_after=timedelta(minutes=15),
        outage_after=BULK_OUTAGE_AFTER,
        item_page="uploads:upload",
    ),
    WatchedQueue(
        "training",
        _("Starting training runs"),
        "training",
        lambda: _earliest(runs.queued(), "created_at"),
    ),
)


@dataclass(frozen=True, slots=True)
class QueueState:
    queue: WatchedQueue
    oldest: datetime | None
    wait: timedelta
    is_failing: bool

    @property
    def is_behind(self) -> bool:
        return self.wait > self.queue.behind_after

    @property
    def is_stalled(self) -> bool:
        return self.is_failing or self.wait > self.queue.outage_after


@dataclass(frozen=True, slots=True)
class PartState:
    part: str
    host: str
    seen_at: datetime
    stopped: bool

    @property
    def is_alive(self) -> bool:
        return not self.stopped and is_recent(self.seen_at, SILENT_AFTER)


def queue_states() -> list[QueueState]:
    failed, now = set_aside_counts(FAILING_PERIOD), timezone.now()
    states = []
    for queue in QUEUES:
        oldest = queue.oldest()
        wait = max(now - (oldest or now), timedelta())
        states.append(QueueState(queue, oldest, wait, failed[queue.name] >= FAILING_ITEMS))
    return states


def part_states() -> list[PartState]:
    """For each part on each host where it has run: the slowest job of its liveliest process."""
    now = timezone.now()

    def silence(beat: Heartbeat) -> tuple[timedelta, bool]:
        return abs(now - beat.seen_at), beat.stopped

    processes: dict[tuple[str, str], dict[int, list[Heartbeat]]] = defaultdict(dict)
    for beat in Heartbeat.objects.order_by("part", "host"):
        processes[beat.part, beat.host].setdefault(beat.pid, []).append(beat)
    best = (
        min((max(jobs, key=silence) for jobs in each.values()), key=silence)
        for each in processes.values()
    )
    return [PartState(beat.part, beat.host, beat.seen_at, beat.stopped) for beat in best]


def silent_parts(states: Collection[PartState]) -> list[str]:
    """Those that have run, and that no host runs now."""
    return sorted({each.part for each in states} - {each.part for each in states if each.is_alive})


def set_aside_counts(period: timedelta = SET_ASIDE_SHOWN_FOR) -> Counter[str]:
    items = SetAsideItem.objects.filter(recent("created_at", period))
    return Counter(dict(items.values_list("queue").annotate(Count("id"))))


def _existing(model: Any, ids: list[int]) -> list[int]:
    return list(model.objects.filter(id__in=ids).values_list("id", flat=True))
