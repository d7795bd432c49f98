"""Posts and their verdicts by id, for callers that ask many times a second."""

from collections.abc import Collection

from django.db.models import QuerySet

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.posts.models import Annotation, Post


@prepared
def posts_by_id(ids: Collection[int]) -> QuerySet[Post]:
    return Post.objects.filter(in_values("id", ids)).order_by("id")


@prepared
def standing_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    """With their editors, oldest first."""
    standing = Annotation.objects.standing().filter(in_values("post", post_ids))
    return standing.select_related("editor").order_by("id")


@prepared
def settled_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    return Annotation.objects.settled().filter(in_values("post", post_ids))
