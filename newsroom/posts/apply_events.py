"""Applying a batch of events: new posts, edits, reposts and deletions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from newsroom.db.bulk import insert_new
from newsroom.posts.erasing import erase_posts
from newsroom.posts.events import AuthorGone, Deletion, Edit, Event, Repost, embedded_post
from newsroom.posts.fetching import Key, lock_stored, post_ids_by_key
from newsroom.posts.identity import short_key
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Alias, CountedRepost, Lane, Post, Tombstone
from newsroom.posts.queue import OUT_OF_QUEUE, nudge_workers
from newsroom.posts.search import reindex_posts
from newsroom.posts.storing import content_of, store_posts

# An older post embedded in a repost or an edit is stored as an import, so it raises no alert.
MAX_LIVE_AGE = timedelta(days=1)
# A live source reports every deletion on its network. This outlasts the longest replay.
LIVE_TOMBSTONE_LIFETIME = timedelta(days=2)
# These hold offsets into the old text. The score stays, so that the post keeps its place meanwhile.
OFFSET_FIELDS = ("attention", "phrases", "query_spans", "places")


@dataclass(frozen=True, slots=True)
class Applied:
    """Each event counts once. A repost or an edit that brings a new post counts as stored."""

    stored: int
    edited: int
    reposted: int
    deleted: int
    duplicate: int  # known already
    ignored: int  # not wanted, or about a post that is not stored
    new_ids: dict[Key, int] = field(default_factory=dict, compare=False)  # of those stored


def apply_events(
    events: Sequence[Event],
    *,
    source: str,
    live: bool,
    wanted: Callable[[IncomingPost], bool] = lambda post: True,
) -> Applied:
    """The outcome is the same in any order, and applying a batch again changes nothing.

    `wanted` chooses among new posts. Events about a stored post are applied regardless.
    """
    reposts = [event for event in events if isinstance(event, Repost)]
    edits = [event for event in events if isinstance(event, Edit)]
    posts = [event for event in events if isinstance(event, IncomingPost)]
    deletions = [event for event in events if isinstance(event, Deletion | AuthorGone)]

    chosen = [post for post in posts if wanted(post)]
    new_ids = store_posts(chosen, source=source, live=live).new_ids
    by_edits = _store_embedded_posts(edits, source, live, wanted)
    by_reposts = _store_embedded_posts(reposts, source, live, wanted)
    edited = counted = orphans = deleted = unknown = 0
    # Storing has its own transaction, so that SQLite is not locked while it reads the texts.
    if edits or reposts or deletions:
        with transaction.atomic():
            edited = sum(_apply_edit(edit, live) for edit in edits)
            for repost in reposts:
                if isinstance(repost.original, Edit):
                    _apply_edit(repost.original, live)
            counted, orphans = _count_reposts(reposts)
            deleted, unknown = _apply_deletions(deletions, live)

    new_ids = new_ids | by_edits | by_reposts
    stored, reposted = len(new_ids), max(0, counted - len(by_reposts))
    ignored = len(posts) - len(chosen) + orphans + unknown
    duplicate = max(0, len(events) - stored - edited - reposted - deleted - ignored)
    return Applied(stored, edited, reposted, deleted, duplicate, ignored, new_ids)


def _store_embedded_posts(
    events: Sequence[Edit | Repost], source: str, live: bool, wanted: Callable[[IncomingPost], bool]
) -> dict[Key, int]:
    posts = [post for event in events if (post := embedded_post(event)) and wanted(post)]
    since = timezone.now() - MAX_LIVE_AGE
    fresh = [post for post in posts if live and (post.created_at or since) >= since]
    return (
        store_posts(fresh, source=source, live=True).new_ids
        | store_posts(posts, source=source, live=False).new_ids  # the fresh ones are known by now
    )


def _apply_edit(edit: Edit, live: bool) -> bool:
    """Whether the stored post changed."""
    edited_at = edit.edited_at or timezone.now()
    key = (edit.post.network, edit.post.id)
    older = Post.objects.present().filter(
        Q(edited_at__isnull=True) | Q(edited_at__lt=edited_at),
        id__in=post_ids_by_key([key]).values(),
    )
    if not (post := older.select_for_update().first()):
        return False
    content = content_of(edit.post)
    changes = {name: value for name, value in content.items() if getattr(post, name) != value}
    if "text" in changes:
        changes |= {name: getattr(Post(), name) for name in OFFSET_FIELDS}
        # Dropping the lease also drops what a worker is now finding in the old text.
        changes |= OUT_OF_QUEUE | {"lane": Lane.LIVE if live else Lane.IMPORT, "failure": ""}
        nudge_workers()
    row = Post.objects.filter(id=post.id)
    row.update(edited_at=edited_at, **changes)
    if "text" in changes:
        reindex_posts(row)
    return bool(changes)


def _count_reposts(reposts: Sequence[Repost]) -> tuple[int, int]:
    """How many were new, and how many have no stored original."""
    originals = post_ids_by_key((repost.network, repost.original_id) for repost in reposts)
    stored = lock_stored(originals.values())
    rows = []
    for repost in reposts:
        if (id := originals.get((repost.network, repost.original_id), 0)) in stored:
            rows.append({"network": repost.network, "external_id": repost.id, "post": id})
            if (original := embedded_post(repost.original)) and original.repost_count:
                _raise_repost_count([id], original.repost_count)
    if counted := insert_new(CountedRepost, rows):
        seen = CountedRepost.objects.filter(post=OuterRef("id")).values("post")
        _raise_repost_count(
            list(originals.values()), Subquery(seen.annotate(n=Count("id")).values("n"))
        )
    return counted, len(reposts) - len(rows)


def _raise_repost_count(ids: list[int], count: int | Subquery) -> None:
    """The service's own count includes the reposts seen here, so the two are never added."""
    posts = Post.objects.present().filter(id__in=ids)
    posts.update(repost_count=Greatest(F("repost_count"), count))


def _apply_deletions(events: Sequence[Deletion | AuthorGone], live: bool) -> tuple[int, int]:
    """How many erased something, and how many named nothing that is stored."""
    keys = [(event.network, event.id) for event in events if isinstance(event, Deletion)]
    known = post_ids_by_key(keys)
    from_files = post_ids_by_key(short_key(key) for key in keys if key not in known)
    known = {
        key: from_files[short_key(key)] for key in keys if short_key(key) in from_files
    } | known
    unknown = [key for key in keys if key not in known]
    expires_at = timezone.now() + LIVE_TOMBSTONE_LIFETIME if live else None
    insert_new(
        Tombstone,
        [{"network": net, "external_id": id, "expires_at": expires_at} for net, id in unknown],
    )
    if unknown:
        Tombstone.objects.filter(expires_at__lt=timezone.now()).delete()
    accounts = [
        erase_posts(Post.objects.filter(id__in=_written_by(event)))
        for event in events
        if isinstance(event, AuthorGone)
    ]
    erased = erase_posts(Post.objects.filter(id__in=known.values()))
    return erased + sum(map(bool, accounts)), len(unknown) + accounts.count(0)


def _written_by(account: AuthorGone) -> list[int]:
    # Given the network too, SQLite might scan that index instead of the one on authors.
    rows = Post.objects.filter(author=account.author).values_list("id", "network")
    # A file's copy may know its author only by their handle.
    copies = Alias.objects.filter(
        network=account.network, external_id__startswith=f"at://{account.author}/"
    )
    own = [id for id, network in rows if network == account.network]
    return own + list(copies.values_list("post", flat=True))
