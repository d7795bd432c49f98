"""Reading and locking posts, and reading their verdicts, by id."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from newsroom.db.bulk import in_values
from newsroom.posts.models import Annotation, Post


class PostGone(ValidationError):
    """Retention has removed the post."""

    def __init__(self) -> None:
        super().__init__(_("That post is no longer stored."))


def lock_stored(ids: Collection[int]) -> set[int]:
    """Lock the posts until the caller's transaction ends, and return the ids that still exist.

    Call it in any transaction that adds a row referring to a post. Otherwise retention may remove
    the post first, and the commit fails on the foreign key.
    """
    if not ids:
        return set()
    posts = Post.objects.filter(in_values("id", ids)).select_for_update().order_by("id")
    return set(posts.values_list("id", flat=True))


def lock_posts(ids: Collection[int]) -> None:
    """As `lock_stored`, but raises `PostGone` if any is missing."""
    if lock_stored(ids) != set(ids):
        raise PostGone


def posts_by_id(ids: Collection[int]) -> list[Post]:
    return list(Post.objects.filter(in_values("id", ids)).order_by("id")) if ids else []


def standing_verdicts(post_ids: Collection[int]) -> list[Annotation]:
    """With their editors, oldest first."""
    # Every card needs these, and `standing()` takes longer to compile than this takes to run.
    verdicts = Annotation.objects.in_force().filter(in_values("post", post_ids)).order_by("id")
    latest = {(each.post_id, each.editor_id): each for each in verdicts.select_related("editor")}
    return sorted(latest.values(), key=lambda verdict: verdict.pk)


def settled_verdicts(post_ids: Collection[int]) -> list[Annotation]:
    if not post_ids:
        return []
    return list(Annotation.objects.settled().filter(in_values("post", post_ids)))
