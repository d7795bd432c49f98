"""Finding rows by the ids that a network uses."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.posts.models import Alias, Post, Tombstone

Key = tuple[str, str]  # network and id
_Finder = Callable[[str, Collection[str]], list[tuple[str, int]]]


def post_ids_by_key(keys: Iterable[Key]) -> dict[Key, int]:
    """The primary key of the post that each key names, as its id or as an alias."""
    keys = set(keys)
    return dict(_look_up(_posts, keys)) | dict(_look_up(_aliased, keys))


def tombstoned(keys: Iterable[Key]) -> set[Key]:
    return {key for key, _ in _look_up(_tombstones, keys)}


def _look_up(find: _Finder, keys: Iterable[Key]) -> Iterator[tuple[Key, int]]:
    ids = defaultdict(list)
    for network, id in keys:
        ids[network].append(id)
    for network in ids:
        for id, value in find(network, ids[network]):
            yield (network, id), value


def _finder(rows: QuerySet[Any], column: str) -> _Finder:
    @prepared
    def find(network: str, ids: Collection[str]) -> QuerySet[Any, Any]:
        found = rows.filter(in_values("external_id", ids), network=network)
        return found.values_list("external_id", column)

    return find


_posts = _finder(Post.objects.all(), "id")
_aliased = _finder(Alias.objects.all(), "post_id")
_tombstones = _finder(Tombstone.objects.all(), "id")
