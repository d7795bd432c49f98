from typing import Any

from django.dispatch import receiver

from newsroom.posts.erasing import posts_erased
from newsroom.training.models import Pick, Trial


@receiver(posts_erased)
def _forget(post_ids: list[int], **_: Any) -> None:
    """A score is made from a post's text."""
    Trial.objects.filter(post__in=post_ids).delete()
    Pick.objects.filter(post__in=post_ids).delete()
