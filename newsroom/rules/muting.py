"""Hiding the posts of muted authors."""

from typing import TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower, Now
from django.db.models.lookups import In

from newsroom.config.plans import ExistsForRow
from newsroom.posts.models import Post
from newsroom.rules.models import Mute

Posts = TypeVar("Posts", bound=QuerySet[Post])


def without_muted(posts: Posts) -> Posts:
    """The one filter for every list and alert."""
    return posts.filter(~_is_muted(ExistsForRow))


def only_muted(posts: Posts) -> Posts:
    return posts.filter(_is_muted(Exists))


def _is_muted(exists: type[Exists]) -> Q:
    """The handles are read once, as a set that spares nearly every post the closer look.

    Leads have an index by handle too.
    """
    mutes = Mute.objects.annotate(handle=Lower("author")).exclude(expires_at__lte=Now())
    own = mutes.filter(
        Q(network="") | Q(network=OuterRef("network")), handle=Lower(OuterRef("author"))
    )
    return Q(In(Lower("author"), mutes.values("handle").query), exists(own))
