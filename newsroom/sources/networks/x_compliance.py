"""The result of an X batch compliance job: one line for each post that must go."""

from collections.abc import Iterator
from typing import Any

from newsroom.posts.events import Deletion
from newsroom.sources.networks.record import Reading, Record
from newsroom.sources.networks.x_posts import NETWORK


def recognises(record: dict[str, Any]) -> bool:
    return record.keys() >= {"id", "action", "reason"} and "text" not in record


def read(record: Record, server: str) -> Iterator[Reading]:
    # After an edit or a removed location the post itself still stands.
    if record.text("action") == "delete" and record.text("reason") not in ("edited", "scrub_geo"):
        yield Deletion(NETWORK, record.id("id"))
