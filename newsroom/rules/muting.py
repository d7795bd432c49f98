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
    return posts.filter(~_is_muted())


def only_muted(posts: Posts) -> Posts:
    """Found by their handles, which leads have an index for."""
    handles = Mute.objects.values(handle=Lower("author"))
    return posts.alias(handle=Lower("author")).filter(_is_muted(), handle__in=handles)


def _is_muted() -> Exists:
    mutes = Mute.objects.alias(handle=Lower("author")).filter(
        Q(network="") | Q(network=OuterRef("network")),
        handle=Lower(OuterRef("author")),
    )
    return Exists(mutes.exclude(expires_at__lte=timezone.now()))
