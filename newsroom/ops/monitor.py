"""Opening and closing outages.

Every process but the web server runs this, so there is no one monitor whose death goes unnoticed.
"""

import time
from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from newsroom.alerts.models import OutageSubject
from newsroom.alerts.outages import Health, HealthCheck, update_outages
from newsroom.jobs.clock import is_recent
from newsroom.jobs.loop import Job
from newsroom.ops.health import OUTAGE_AFTER, PartState, part_states, queue_states, silent_parts
from newsroom.sources.models import Source, SourceState

ROUND_SECONDS = 20


class HealthMonitor:
    def __init__(self) -> None:
        self._watching_since = self._last_round = time.time()

    def job(self) -> Job:
        return Job("ops.monitor", self.run_round, ROUND_SECONDS)

    def run_round(self) -> None:
        checks, now = list(health_checks()), time.time()
        # Whatever interrupted this one (a restart, a sleeping laptop, the database, a step of the
        # clock) affected the others too, and they get their time to report.
        if not 0 <= now - self._last_round <= 3 * ROUND_SECONDS:
            self._watching_since = now
        self._last_round = now
        if now - self._watching_since >= OUTAGE_AFTER.total_seconds():
            update_outages(checks)


def health_checks() -> Iterator[HealthCheck]:
    parts = part_states()
    yield from _source_checks()
    yield from _part_checks(parts)
    yield from _queue_checks(silent_parts(parts))


def _source_checks() -> Iterator[HealthCheck]:
    for source in Source.objects.filter(enabled=True).defer("token", "cursor"):
        heard = source.heard_at is not None and source.heard_at > source.changed_at
        health = Health.UP if heard and source.state == SourceState.READING else Health.UNKNOWN
        if source.is_silent:
            health = Health.DOWN
        since = source.heard_at or source.changed_at
        yield HealthCheck(OutageSubject.SOURCE, source.name, health, since)


def _part_checks(states: list[PartState]) -> Iterator[HealthCheck]:
    """One for each part that has ever run, and one for each host of a part that has several."""

    def check(state: PartState, host: str = "") -> HealthCheck:
        health = Health.UP if is_recent(state.seen_at, OUTAGE_AFTER) else Health.DOWN
        return HealthCheck(OutageSubject.PART, state.part, health, state.seen_at, host)

    now, hosts = timezone.now(), defaultdict(list)
    for state in states:
        hosts[state.part].append(state)
    for each in hosts.values():
        yield check(min(each, key=lambda state: abs(now - state.seen_at)))
        if len(meant_to_run := [state for state in each if not state.stopped]) > 1:
            yield from (check(state, state.host) for state in meant_to_run)


def _queue_checks(silent: list[str]) -> Iterator[HealthCheck]:
    for state in queue_states():
        health = Health.DOWN if state.is_stalled else Health.UP
        # A silent part has an outage of its own. One that is still behind has not recovered yet.
        if state.queue.part in silent or (state.is_behind and not state.is_stalled):
            health = Health.UNKNOWN
        since = state.oldest or timezone.now()
        yield HealthCheck(OutageSubject.QUEUE, state.queue.name, health, since)
