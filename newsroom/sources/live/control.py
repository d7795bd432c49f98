"""Starting, pausing and reconfiguring a source. The runner sees each change within a second."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from newsroom.sources.models import Source, SourceKind, SourceState

LIFT_HOURS = 6


def restart(source: Source, **changes: Any) -> None:
    """Write only these fields, since the source's reader is writing others."""
    fresh = {"changed_at": timezone.now(), "state": SourceState.CONNECTING, "retry_at": None}
    Source.objects.filter(id=source.id).update(**fresh, **changes)


def reconfigure(source: Source, changes: dict[str, Any]) -> None:
    """A new address resets the cursor, which is valid only on its own server."""
    moved = not Source.objects.filter(id=source.id, address=changes["address"]).exists()
    restart(source, **changes, **({"cursor": {}} if moved else {}))


def start(source: Source) -> None:
    restart(source, enabled=True)


def pause(source: Source) -> None:
    restart(source, enabled=False)


def lift_cap(source: Source) -> None:
    _set_lift(source, timezone.now() + timedelta(hours=LIFT_HOURS))
    capped = Source.objects.filter(id=source.id, state=SourceState.CAPPED)
    capped.update(state=SourceState.CONNECTING, retry_at=None, heard_at=timezone.now())


def restore_cap(source: Source) -> None:
    _set_lift(source, None)


def _set_lift(source: Source, until: datetime | None) -> None:
    """A running reader looks at the cap with every message, so it keeps its connection."""
    Source.objects.filter(id=source.id).update(cap_lifted_until=until)


def start_bluesky() -> Source:
    return _start_free_source(SourceKind.BLUESKY, "Bluesky", settings.BLUESKY_URL)


def start_jma() -> Source:
    return _start_free_source(SourceKind.JMA, "気象庁 (JMA)", settings.JMA_URL)


def _start_free_source(kind: SourceKind, name: str, address: str) -> Source:
    source = Source.objects.filter(kind=kind).first()
    if not source:
        defaults = {"kind": kind, "address": address}
        source, _ = Source.objects.get_or_create(name=name, defaults=defaults)
    if not source.enabled and source.kind == kind:
        start(source)
    return source
