"""Recognising a stored post when it comes again under another id, as from a file and live.

A file may know a post only by its link, or by the last part of its id: a Misskey or Mastodon file
names no server, and a Bluesky link has a handle where the id has a DID. Those last parts are made
from the time and a random number, so they are all but unique.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import QuerySet

from newsroom.db.bulk import in_values
from newsroom.posts.fetching import Key, post_ids_by_key, tombstoned_keys
from newsroom.posts.incoming import UNKNOWN_NETWORK, IncomingPost
from newsroom.posts.links import BLUESKY, MASTODON, MISSKEY, read_link
from newsroom.posts.models import Alias, Post, Tombstone
from newsroom.posts.models.post import HAS_PARTS, LAST_PART

LETTERS_COMPARED = 10
_WITH_PARTIAL_IDS = (BLUESKY, MISSKEY)


def keys_of(post: IncomingPost, *, is_new: bool = True) -> list[Key]:
    """Every id under which it can be found once stored, its own first."""
    keys = [(post.network, id) for id in (post.id, *post.aliases)]
    keys += _link_keys(post)
    keys += [short_key(key) for key in keys if is_new and _is_partial(key)]
    return list(dict.fromkeys(keys))


def short_key(key: Key) -> Key:
    """Under which a file that had only the last part of this id has stored the post."""
    network, id = key
    last = id.rpartition("/")[2]
    if network == MASTODON:
        return network, f"/{last}"
    return (network, last) if network in _WITH_PARTIAL_IDS else key


def find_stored(posts: Sequence[IncomingPost]) -> dict[Key, int]:
    """The primary key of each post that is stored already, by the post's own key.

    Under any id but those that its service gave, the texts must agree too, since a row may link
    to another post.
    """
    others = {(post.network, post.id): _other_keys(post) for post in posts}
    named = {*others, *(key for keys in others.values() for key in keys)}
    found = post_ids_by_key(named)
    found |= _by_last_part([Alias.objects.all(), Post.objects.all()], named - found.keys())
    if not found:
        return {}
    rows = Post.objects.filter(in_values("id", found.values()))
    stored = {id: rest for id, *rest in rows.values_list("id", "network", "external_id", "text")}
    same = {}
    for post in posts:
        own = (post.network, post.id)
        for id in (found[key] for key in (own, *others[own]) if found.get(key) in stored):
            network, external_id, text = stored[id]
            is_its_id = network == post.network and external_id in _service_ids(post)
            if is_its_id or _agree(text, post.text):
                same[own] = id
                break
    return same


def deleted_keys(keys: Collection[Key]) -> set[Key]:
    """Those of posts that were deleted before they arrived."""
    return tombstoned_keys(keys) | _by_last_part([Tombstone.objects.all()], keys).keys()


def _service_ids(post: IncomingPost) -> tuple[str, ...]:
    """A row's alias is only its minute, which the next row may share."""
    return (post.id,) if post.network == UNKNOWN_NETWORK else (post.id, *post.aliases)


def _link_keys(post: IncomingPost) -> list[Key]:
    """A server could give any link, so a service's post is believed only of its own server."""
    if not (link := read_link(post.url)):
        return []
    at_home = link.alias and post.id.startswith(f"https://{link.alias.partition('/')[0]}/")
    is_believed = post.network == UNKNOWN_NETWORK or link.id == post.id or at_home
    return [(link.network, link.alias or link.id)] if is_believed else []


def _other_keys(post: IncomingPost) -> list[Key]:
    keys = [(post.network, id) for id in _service_ids(post)] + _link_keys(post)
    whole = [key for key in keys if key[0] in _WITH_PARTIAL_IDS and not _is_partial(key)]
    return [*keys[1:], *map(short_key, whole)]


def _is_partial(key: Key) -> bool:
    network, id = key
    if network == BLUESKY:
        return id.startswith("at://") and not id.startswith("at://did:")
    return network == MISSKEY and "/" not in id


def _by_last_part(tables: list[QuerySet[Any]], keys: Collection[Key]) -> dict[Key, int]:
    """For partial ids, the row whose whole id ends alike."""
    wanted = {short_key(key): key for key in keys if _is_partial(key)}
    found = {}
    for rows in tables if wanted else ():
        # Given the network too, SQLite would read all its ids instead of this index.
        alike = rows.alias(last=LAST_PART).filter(
            HAS_PARTS, in_values("last", [last for _network, last in wanted])
        )
        column = "post_id" if rows.model is Alias else "id"
        for network, id, value in alike.values_list("network", "external_id", column):
            if not _is_partial((network, id)) and (key := wanted.get(short_key((network, id)))):
                found[key] = value
    return found


def _agree(one: str, other: str) -> bool:
    """Loosely, since people shorten what they paste. An erased text agrees with any."""
    one, other = (re.sub(r"https?://\S+|&(?:amp|lt|gt);|\W", "", text) for text in (one, other))
    return one[:LETTERS_COMPARED] in other or other[:LETTERS_COMPARED] in one
