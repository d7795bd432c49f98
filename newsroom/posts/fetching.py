"""Posts and their verdicts by id, for callers that ask many times a second."""

from collections.abc import Collection

from django.db.models import QuerySet

from newsroom.config.bulk import among
from newsroom.config.prepared import prepared
from newsroom.posts.models import Annotation, Post


@prepared
def posts_by_id(ids: Collection[int]) -> QuerySet[Post]:
    return Post.objects.filter(among("id", ids)).order_by("id")


@prepared
def standing_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    """With their editors, oldest first."""
    standing = Annotation.objects.standing().filter(among("post", post_ids))
    return standing.select_related("editor").order_by("id")


@prepared
def settled_verdicts(post_ids: Collection[int]) -> QuerySet[Annotation]:
    return Annotation.objects.settled().filter(among("post", post_ids))
