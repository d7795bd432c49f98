"""Hiding the posts of muted authors."""

from typing import TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.rules.models import Mute

Posts = TypeVar("Posts", bound=QuerySet[Post])


def without_muted(posts: Posts) -> Posts:
    """The one filter for every list and alert. It costs an index look-up per post that is read."""
    mutes = Mute.objects.alias(handle=Lower("author")).filter(
        Q(network="") | Q(network=OuterRef("network")),
        handle=Lower(OuterRef("author")),
    )
    return posts.filter(~Exists(mutes.exclude(expires_at__lte=timezone.now())))
