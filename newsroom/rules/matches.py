"""Keeping a removed query's matches in the history, so that a revert brings them back."""

from collections.abc import Iterable

from newsroom.db.bulk import in_values, insert_new
from newsroom.posts.counting import recounting
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Post
from newsroom.rules.models import Change, Query, QueryMatch


def matched_posts(rules: Iterable[object]) -> dict[str, list[int]]:
    """For `Change.removed_matches`. Rules other than queries have none."""
    queries = [rule for rule in rules if isinstance(rule, Query)]
    return {str(query.pk): [*query.matches.values_list("post", flat=True)] for query in queries}


def restore_matches(removal: Change, query_id: int) -> None:
    """Except on posts that have been removed, deleted or edited since."""
    stored = lock_stored(removal.removed_matches.get(str(query_id), []))
    posts = Post.objects.present().filter(in_values("id", stored))
    ids = list(posts.exclude(edited_at__gte=removal.created_at).values_list("id", flat=True))
    with recounting(ids):
        insert_new(QueryMatch, [{"post": id} for id in ids], query=query_id)
