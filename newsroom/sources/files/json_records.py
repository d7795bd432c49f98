"""Posts from JSON values, in a service's shape or in ours."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from itertools import chain, islice
from typing import Any

from newsroom.formats.budget import spend
from newsroom.posts.incoming import InvalidPost
from newsroom.sources.files.entries import Entry, Rejected, entry_for
from newsroom.sources.files.json_values import Values
from newsroom.sources.networks import iter_record, recognise
from newsroom.sources.networks.record import Reading
from newsroom.sources.records import is_erased, post_from_record

# Keys under which programs wrap their posts.
WRAPPERS = ("posts", "tweets", "statuses", "notes", "results", "items", "data")


def read_values(
    values: Values, zone: tzinfo | None, *, labels: bool, keep_blank: bool
) -> Iterator[Entry]:
    def readings(value: Any) -> Iterator[Reading]:
        spend()
        if service := recognise(value):
            yield from iter_record(service, value)
        elif (items := _items(value)) is not None:
            for item in items:
                yield from readings(item)
        elif not is_erased(value):
            try:
                yield post_from_record(value, labels=labels, keep_blank=keep_blank, zone=zone)
            except InvalidPost as error:
                yield error

    for value in values:
        if isinstance(value, Rejected):
            yield value
            continue
        where, record = value
        rest = readings(record)  # a wrapper may hold millions
        first = list(islice(rest, 2))
        for item, reading in enumerate(chain(first, rest), 1):
            yield entry_for(replace(where, item=item) if first[1:] else where, reading)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, dict) and "text" not in value:
        return next((value[key] for key in WRAPPERS if isinstance(value.get(key), list)), None)
    return value if isinstance(value, list) else None
