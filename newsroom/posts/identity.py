"""Looking up posts and tombstones by network and external id."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from newsroom.db.bulk import in_values
from newsroom.posts.models import Alias, Post, Tombstone

Key = tuple[str, str]  # network and id


def post_ids_by_key(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    return _look_up(Post.objects.all(), "id", keys) | _look_up(Alias.objects.all(), "post_id", keys)


def tombstoned(keys: Iterable[Key]) -> set[Key]:
    return set(_look_up(Tombstone.objects.all(), "id", keys))


def _look_up(rows: QuerySet[Any], column: str, keys: Iterable[Key]) -> dict[Key, int]:
    ids_by_network = defaultdict(list)
    for network, id in keys:
        ids_by_network[network].append(id)
    found = {}
    for network, ids in ids_by_network.items():
        matching = rows.filter(in_values("external_id", ids), network=network)
        for id, value in matching.values_list("external_id", column):
            found[network, id] = value
    return found
