"""Prometheus metrics. All are read from the database, so any web server answers for the whole desk.

No query reads more than the last minute's posts, or a bounded number of those that wait.
"""

import shutil
import socket
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from statistics import quantiles
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from newsroom.alerts.models import Delivery, DeliveryState, Outage
from newsroom.jobs.clock import recent
from newsroom.jobs.models import Heartbeat
from newsroom.ops.health import OUTAGE_AFTER, part_states, queue_states, set_aside_counts
from newsroom.ops.models import Retention
from newsroom.posts.models import Lane, Post
from newsroom.posts.queue import oldest_unscored
from newsroom.sources.models import Source
from newsroom.versions.active import active_model

MINUTE = timedelta(minutes=1)
COUNTED_UP_TO = 100_000  # in each lane
TIMED = 1_000  # of the latest posts
_DATABASE_BYTES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


class DeskCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        for family in (_posts, _queues, _sources, _processes, _storage):
            yield from family()


def _posts() -> Iterator[Metric]:
    received = Post.objects.filter(received_at__gte=timezone.now() - MINUTE)
    yield _gauge("posts_per_minute", "Posts stored in the last minute.", {(): received.count()})

    lanes = {(lane.name.lower(),): Post.objects.filter(lane=lane) for lane in Lane}
    waiting = {lane: posts.values("id")[:COUNTED_UP_TO].count() for lane, posts in lanes.items()}
    yield _gauge("posts_waiting", f"Posts to be scored, up to {COUNTED_UP_TO}.", waiting, "lane")

    lags = {
        (lane.name.lower(),): _age(oldest_unscored(lane)) for lane in Lane if lane < Lane.RESCORE
    }
    yield _gauge("scoring_lag_seconds", "The wait of the oldest unscored post.", lags, "lane")

    latest = received.order_by("-received_at").values_list("received_at", "scored_at")[:TIMED]
    waits = [(scored - stored).total_seconds() for stored, scored in latest if scored]
    cuts = quantiles(waits * 2, n=20, method="inclusive") if waits else []  # it needs two
    times = {(name,): cuts[at] for name, at in (("50", 9), ("95", 18)) if cuts}
    yield _gauge("time_to_score_seconds", "From storing to score.", times, "percentile")


def _queues() -> Iterator[Metric]:
    waits = {(each.queue.name,): each.wait.total_seconds() for each in queue_states()}
    yield _gauge("queue_wait_seconds", "The wait of its oldest item.", waits, "queue")
    counts = {(queue,): count for queue, count in set_aside_counts().items()}
    yield _gauge("items_set_aside", "Those that a job failed on in the last day.", counts, "queue")


def _sources() -> Iterator[Metric]:
    sources = list(Source.objects.defer("token", "cursor"))
    states = {
        (each.name, each.kind, each.state if each.enabled else "paused"): 1 for each in sources
    }
    yield _gauge(
        "source_state", "1 for the state that it is in.", states, "source", "kind", "state"
    )
    on = {(each.name,): each for each in sources if each.enabled}
    ups = {name: not each.is_silent for name, each in on.items()}
    yield _gauge("source_up", "Whether a source that is switched on delivers.", ups, "source")
    rates = {name: 0 if each.is_silent else each.per_minute for name, each in on.items()}
    yield _gauge("source_posts_per_minute", "Posts kept in the last minute.", rates, "source")


def _processes() -> Iterator[Metric]:
    model = active_model()
    yield _gauge("model_info", "The model that judges posts.", {(model.name,): 1}, "version")
    yield _gauge("model_threshold", "The score from which a post is a lead.", {(): model.threshold})
    workers = Heartbeat.objects.alive("scoring").count()
    yield _gauge("scoring_workers", "Those that worked in the last minute.", {(): workers})
    ages = {
        (each.part, each.host): _age(each.seen_at) for each in part_states() if not each.stopped
    }
    yield _gauge("part_silent_seconds", "Since a part last made progress.", ages, "part", "host")
    outages = Outage.objects.filter(ended_at=None).count()
    yield _gauge("outages", "Silent sources and parts, and stalled queues.", {(): outages})
    unsent = Delivery.objects.filter(state=DeliveryState.WAITING).count()
    yield _gauge("alerts_waiting", "Messages that have yet to be delivered.", {(): unsent})


def _storage() -> Iterator[Metric]:
    alive = Heartbeat.objects.filter(recent("seen_at", OUTAGE_AFTER)).order_by("seen_at")
    free = {(beat.host,): beat.free_bytes for beat in alive}
    free[socket.gethostname(),] = shutil.disk_usage(settings.HOME).free
    yield _gauge("disk_free_bytes", "On the disk of each host's data folder.", free, "host")
    with connection.cursor() as cursor:
        cursor.execute(_DATABASE_BYTES[connection.vendor])
        yield _gauge("database_bytes", "The size of the database.", {(): cursor.fetchone()[0]})
    removed = Retention.objects.values_list("removed", flat=True).first() or 0
    yield CounterMetricFamily("hinomi_posts_removed", "Posts that retention removed.", removed)


def _gauge(name: str, meaning: str, values: Mapping[Any, float], *labels: str) -> Metric:
    """Each key of `values` is a tuple with a text for each label."""
    gauge = GaugeMetricFamily(f"hinomi_{name}", meaning, labels=labels)
    for texts, value in values.items():
        gauge.add_metric(texts, float(value))
    return gauge


def _age(time: datetime | None) -> float:
    return max(0, (timezone.now() - time).total_seconds()) if time else 0
