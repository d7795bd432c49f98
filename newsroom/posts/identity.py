"""Finding rows by the ids that a network uses."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from newsroom.config.bulk import among
from newsroom.config.prepared import prepared
from newsroom.posts.models import Alias, Post, Tombstone

Key = tuple[str, str]  # network and id
_Finder = Callable[[Iterable[Key]], Iterator[tuple[Key, int]]]


def stored_under(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    return dict(_find_posts(keys)) | dict(_find_aliased(keys))


def tombstoned(keys: Iterable[Key]) -> set[Key]:
    return {key for key, _ in _find_tombstones(keys)}


def _finder(rows: QuerySet[Any], column: str) -> _Finder:
    @prepared
    def look_up(network: str, ids: Collection[str]) -> QuerySet[Any, Any]:
        found = rows.filter(among("external_id", ids), network=network)
        return found.values_list("external_id", column)

    def find(keys: Iterable[Key]) -> Iterator[tuple[Key, int]]:
        ids = defaultdict(list)
        for network, id in keys:
            ids[network].append(id)
        for network in ids:
            for id, value in look_up(network, ids[network]):
                yield (network, id), value

    return find


_find_posts = _finder(Post.objects.all(), "id")
_find_aliased = _finder(Alias.objects.all(), "post_id")
_find_tombstones = _finder(Tombstone.objects.all(), "id")
