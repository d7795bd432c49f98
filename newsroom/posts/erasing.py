"""Erasing a deleted post's content. Its row and its verdicts stay."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.posts.counting import recounting
from newsroom.posts.models import FormerId, Post
from newsroom.posts.search import reindex_posts

# For apps that keep something made from a post's text, which `posts` may not import. Sent with
# `post_ids` inside the transaction, after the rows have been erased.
posts_erased = Signal()

# Every other field is reset, so a field that is added later is erased too.
KEPT_FIELDS = {
    "id",
    "network",
    "external_id",
    "created_at",
    "undated",
    "source",
    "live",
    "received_at",
}


@transaction.atomic
def erase_posts(posts: QuerySet[Post]) -> int:
    """The row that is left keeps the post from being stored again."""
    ids = list(posts.filter(deleted_at__isnull=True).values_list("id", flat=True))
    if not ids:
        return 0
    blank = {
        field.name: field.get_default()
        for field in Post._meta.fields
        if field.name not in KEPT_FIELDS
    }
    # A negative id is as unlikely as any hash to be shared, and says nothing about the text.
    blank |= {"deleted_at": timezone.now(), "copy_key": -F("id")}
    with recounting(ids):
        Post.objects.filter(id__in=ids).update(**blank)
        reindex_posts(Post.objects.filter(id__in=ids))
        FormerId.objects.filter(post__in=ids).delete()
        posts_erased.send(Post, post_ids=ids)
    return len(ids)


@transaction.atomic
def erase_by_hand(post: Post, user: User) -> None:
    """As its author's deletion would: for a request to remove it, or a deletion that was missed."""
    if not user.is_team_lead:
        raise PermissionDenied
    if erase_posts(Post.objects.filter(pk=post.pk)):
        record(AuditAction.POST_ERASED, f"#{post.pk}")  # its own id may name its author
