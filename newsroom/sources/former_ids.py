"""Posts that were stored before ids came from links, so that their file does not double them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

from django.db import transaction

from newsroom.db.bulk import in_values, insert_new
from newsroom.posts.events import Repost, embedded_post
from newsroom.posts.fetching import look_up, post_ids_by_key
from newsroom.posts.incoming import CONTENT_ID_LENGTH, UNKNOWN_NETWORK, IncomingPost
from newsroom.posts.models import Alias, FormerId, Lane, Post
from newsroom.posts.storing import content_of, storable, with_storable_id
from newsroom.sources.files.entries import Entry, ReadEvent
from newsroom.sources.row_ids import is_same_time, plain_words

MIN_SERVICE_ID_LENGTH = 10


def text_key(text: str) -> int:
    """Stored by a migration, so it cannot change."""
    digest = hashlib.blake2b(plain_words(text).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


@transaction.atomic
def adopt_former_posts(entries: Sequence[Entry], source: str) -> None:
    """Give each such post the id, time, author and link that its row is now read with."""
    if not FormerId.objects.exists():
        return
    events = [entry.event for entry in entries if isinstance(entry, ReadEvent)]
    found = (embedded_post(event) for event in events if not isinstance(event, Repost))
    posts = [with_storable_id(post) for post in found if post]
    holders = post_ids_by_key((post.network, post.id) for post in posts)
    candidates = _candidates(posts)
    adopted: set[int] = set()
    for post in posts:
        # The same id in no network is proof enough, and a Misskey note's text has changed.
        by_id = candidates[post.id] if post.network != UNKNOWN_NETWORK else []
        alike = (
            old for old in candidates[text_key(post.text)] if _was_read_from(old, post, source)
        )
        key = (post.network, post.id)
        for old in chain(by_id, alike):
            if old.pk not in adopted and holders.get(key, old.pk) == old.pk:
                adopted.add(holders.setdefault(key, old.pk))
                _update(old, post)
                break


def _candidates(posts: Collection[IncomingPost]) -> defaultdict[int | str, list[Post]]:
    """By the key of their text, and by their id if it is too long to be a row's number."""
    ids = [post.id for post in posts if len(post.id) >= MIN_SERVICE_ID_LENGTH]
    named = look_up(Post, "id", [(UNKNOWN_NETWORK, id) for id in ids]).values()
    keys = [text_key(post.text) for post in posts]
    former = FormerId.objects.filter(in_values("text_key", keys) | in_values("post", named))
    found: defaultdict[int | str, list[Post]] = defaultdict(list)
    for each in former.select_related("post").order_by("post"):
        found[each.text_key].append(each.post)
        if len(each.post.external_id) >= MIN_SERVICE_ID_LENGTH:
            found[each.post.external_id].append(each.post)
    return found


def _was_read_from(old: Post, post: IncomingPost, source: str) -> bool:
    """Its time, author or link may have been missed or misread, so its file's name counts too."""
    is_hash = len(old.external_id) == CONTENT_ID_LENGTH
    is_its_id = old.external_id.lstrip("@＠") in (post.id, post.author)
    if not (is_hash or is_its_id or post.network != UNKNOWN_NETWORK):
        return False
    if old.url and post.url.startswith("http") and old.url != post.url:
        return False
    same_file = old.source == source
    time = None if old.undated else old.created_at
    misread = not time or not post.created_at or _is_misread(old, post)
    return (is_same_time(time, post.created_at) or (same_file and misread)) and (
        old.author in (post.author, post.author_name)
        or ((same_file or is_its_id) and not old.author)
        or f"@{post.author}" in old.author.replace("＠", "@")
    )


def _is_misread(old: Post, post: IncomingPost) -> bool:
    """As the midnight before it, or in the wrong zone."""
    assert post.created_at
    seconds = abs((post.created_at - old.created_at).total_seconds())
    on_the_hour = (old.created_at.minute, old.created_at.second) == (0, 0)
    return seconds < 86_400 and (on_the_hour or seconds % 3_600 == 0)


def _update(old: Post, post: IncomingPost) -> None:
    content = content_of(post)
    values: dict[str, Any] = {
        "network": post.network,
        "external_id": post.id,
        "author": storable(post.author),
        "author_name": storable(post.author_name),
        "reply_to": post.reply_to,
        **{name: content[name] for name in ("url", "media", "sensitive")},
    }
    changes = {
        name: value for name, value in values.items() if value and value != getattr(old, name)
    }
    if post.created_at and (old.undated or not is_same_time(old.created_at, post.created_at)):
        # Judging it again also ranks and groups it by its true time.
        changes |= {"created_at": post.created_at, "undated": False, "lane": Lane.IMPORT}
    if changes:
        Post.objects.filter(pk=old.pk).update(**changes)
        FormerId.objects.filter(post=old).delete()
    if changes.keys() & {"network", "external_id"}:
        insert_new(
            Alias, [{"network": old.network, "external_id": old.external_id, "post": old.pk}]
        )
