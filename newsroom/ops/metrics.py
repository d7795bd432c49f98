"""Prometheus metrics. All are read from the database, so any web server answers for the whole desk.

No query reads more than the last minute's posts, or a bounded stretch of those that wait.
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
from newsroom.ops.models import Pulse, Retention
from newsroom.posts.models import Lane, Post
from newsroom.scoring.models import live_workers
from newsroom.sources.models import Source
from newsroom.sources.models.source import SILENT_AFTER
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
        for family in (_flow, _sources, _processes, _storage):
            yield from family()


def _flow() -> Iterator[Metric]:
    recent = Post.objects.filter(received_at__gte=timezone.now() - MINUTE)
    yield _gauge("posts_per_minute", "Posts stored in the last minute.", {(): recent.count()})

    lanes = {(lane.name.lower(),): Post.objects.filter(lane=lane) for lane in Lane}
    waiting = {lane: posts.values("id")[:COUNTED_UP_TO].count() for lane, posts in lanes.items()}
    yield _gauge("posts_waiting", f"Posts to be scored, up to {COUNTED_UP_TO}.", waiting, "lane")

    # A post that is scored again was received long before it began to wait.
    lags = {
        lane: _age(
            posts.filter(scored_at=None)
            .order_by("id")
            .values_list("received_at", flat=True)
            .first()
        )
        for lane, posts in lanes.items()
        if lane != (Lane.RESCORE.name.lower(),)
    }
    yield _gauge("scoring_lag_seconds", "The wait of the oldest unscored post.", lags, "lane")

    latest = recent.order_by("-received_at").values_list("received_at", "scored_at")[:TIMED]
    waits = [(scored - received).total_seconds() for received, scored in latest if scored]
    cuts = quantiles(waits * 2, n=20, method="inclusive") if waits else []  # it needs two
    times = {(name,): cuts[at] for name, at in (("50", 9), ("95", 18)) if cuts}
    yield _gauge("time_to_score_seconds", "From storing to score.", times, "percentile")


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
    yield _gauge("scoring_workers", "Those that worked in the last minute.", {(): live_workers()})
    ages = {
        (each.part, each.host): _age(each.seen_at) for each in Pulse.objects.filter(stopped=False)
    }
    yield _gauge("part_silent_seconds", "Since a process last reported.", ages, "part", "host")
    outages = Outage.objects.filter(ended_at=None).count()
    yield _gauge("outages", "Sources and processes that have gone quiet.", {(): outages})
    unsent = Delivery.objects.filter(state=DeliveryState.WAITING).count()
    yield _gauge("alerts_waiting", "Messages that have yet to be delivered.", {(): unsent})


def _storage() -> Iterator[Metric]:
    alive = Pulse.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("seen_at")
    free = {(pulse.host,): pulse.free_bytes for pulse in alive}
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
    return (timezone.now() - time).total_seconds() if time else 0
