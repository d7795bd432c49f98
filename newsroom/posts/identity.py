"""Finding rows by the ids that a network uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from newsroom.config.bulk import among
from newsroom.posts.models import Alias, Post, Tombstone

Key = tuple[str, str]  # network and id


def stored_under(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    aliased = dict(_look_up(Alias.objects.all(), keys, "post_id"))
    return dict(_look_up(Post.objects.all(), keys, "id")) | aliased


def tombstoned(keys: Iterable[Key]) -> set[Key]:
    return {key for key, _ in _look_up(Tombstone.objects.all(), keys, "id")}


def _look_up(rows: QuerySet[Any], keys: Iterable[Key], column: str) -> Iterator[tuple[Key, int]]:
    ids = defaultdict(list)
    for network, id in keys:
        ids[network].append(id)
    for network in ids:
        found = rows.filter(among("external_id", ids[network]), network=network)
        for id, value in found.values_list("external_id", column):
            yield (network, id), value
