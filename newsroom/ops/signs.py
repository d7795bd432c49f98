"""Which of the desk's sources and processes are well, going by what the database has heard."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime

from django.db.models import Max
from django.utils import timezone

from newsroom.alerts.models import Cursor, OutageSubject
from newsroom.alerts.outages import Health, HealthCheck
from newsroom.ops.models import Pulse
from newsroom.scoring.models import Heartbeat
from newsroom.sources.models import Source, SourceState
from newsroom.sources.models.source import SILENT_AFTER


def source_signs() -> Iterator[HealthCheck]:
    for source in Source.objects.filter(enabled=True).defer("token", "cursor"):
        heard = source.heard_at is not None and source.heard_at > source.changed_at
        health = Health.WELL if heard and source.state == SourceState.READING else Health.UNKNOWN
        if source.is_silent:
            health = Health.QUIET
        yield HealthCheck(
            OutageSubject.SOURCE, source.name, health, source.heard_at or source.changed_at
        )


def part_signs(parts: Collection[str]) -> Iterator[HealthCheck]:
    """One for each part that has ever run, and one for each host of a part that has several."""
    pulses = defaultdict(list)
    for pulse in Pulse.objects.filter(part__in=parts):
        pulses[pulse.part].append(pulse)
    # A process can be alive and yet stuck, or cut off from Redis. These two show their work.
    worked = {
        "scoring": Heartbeat.objects.aggregate(last=Max("seen_at"))["last"],
        "alerts": Cursor.objects.aggregate(last=Max("seen_at"))["last"],
    }
    for part, hosts in pulses.items():
        alive = max(pulse.seen_at for pulse in hosts)
        yield _sign(part, min(alive, worked.get(part) or alive))
        if len(meant_to_run := [pulse for pulse in hosts if not pulse.stopped]) > 1:
            yield from (_sign(part, pulse.seen_at, pulse.host) for pulse in meant_to_run)


def _sign(part: str, seen_at: datetime, host: str = "") -> HealthCheck:
    health = Health.QUIET if timezone.now() - seen_at > SILENT_AFTER else Health.WELL
    return HealthCheck(OutageSubject.PART, part, health, seen_at, host)
