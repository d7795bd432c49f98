"""Finding the posts whose authors team leads have marked."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.dispatch import Signal

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared_objects
from newsroom.posts.incoming import NEWS_FEED, OFFICIAL_FEED, UNKNOWN_NETWORK
from newsroom.posts.models import Post
from newsroom.rules.models import Mark, WatchedAccount

# Sent with `handles`, in lower case, inside the transaction that changes their marks.
marks_changed = Signal()
# A team lead vouches for a feed by adding it.
_FEED_MARKS = {OFFICIAL_FEED: Mark.OFFICIAL, NEWS_FEED: Mark.OUTLET}


def watched_authors(posts: Iterable[Post]) -> dict[int, WatchedAccount]:
    """By post id. A mark on the post's own network counts before one on every network."""
    named = [(post, name) for post in posts for name in (post.author, post.author_handle) if name]
    by_handle: dict[str, list[WatchedAccount]] = {}
    names = {name for _, name in named}
    # SQLite lowers only A to Z.
    for account in _with_handles({*names, *map(str.lower, names)}):
        by_handle.setdefault(account.author.lower(), []).append(account)
    found = {}
    for post, name in named:
        accounts = {account.network: account for account in by_handle.get(name.lower(), ())}
        # A sheet or a program often names no network, and its handles are nearly always X's.
        network = "x" if post.network == UNKNOWN_NETWORK else post.network
        if mark := _FEED_MARKS.get(post.network):
            found[post.pk] = WatchedAccount(author=post.author, mark=mark, name=post.author)
        elif match := accounts.get(post.network) or accounts.get(network) or accounts.get(""):
            found[post.pk] = match
    return found


@prepared_objects
def _with_handles(handles: set[str]) -> QuerySet[WatchedAccount]:
    listed = WatchedAccount.objects.alias(handle=Lower("author"))
    return listed.filter(in_values("handle", handles))
