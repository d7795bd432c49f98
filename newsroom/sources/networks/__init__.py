"""Each service's records as events. Files and live sources both read through here."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.networks import (
    activitypub,
    bluesky,
    bluesky_views,
    mastodon,
    misskey,
    x_archive,
    x_compliance,
    x_v1,
    x_v2,
)
from newsroom.sources.networks.record import Reading, Record

SERVICES: dict[str, ModuleType] = {
    "ActivityPub": activitypub,
    "Bluesky": bluesky,
    "Bluesky API": bluesky_views,
    "Mastodon": mastodon,
    "Misskey": misskey,
    "X archive": x_archive,
    "X compliance": x_compliance,
    "X v1.1": x_v1,
    "X v2": x_v2,
}


def recognise(record: Any) -> str | None:
    """The service that a decoded JSON value is from, or None, as for Hinomi's own shape."""
    if not isinstance(record, dict):
        return None
    return next((name for name, module in SERVICES.items() if module.recognises(record)), None)


def read_record(service: str, record: Any, *, server: str = "") -> list[Reading]:
    """One item for each post, edit, repost or deletion in the record, and none for a notice.

    What cannot be read is returned as an `InvalidPost`, so a bad post does not cost its page.
    `server` is the Mastodon or Misskey host that sent the record, whose ids are its own.
    """
    return list(iter_record(service, record, server=server))


def iter_record(service: str, record: Any, *, server: str = "") -> Iterator[Reading]:
    """As `read_record`, one at a time: a page whose posts share an original can be huge."""
    try:
        yield from SERVICES[service].read(Record(record), server)
    except InvalidPost as error:
        yield error
