"""Hiding the posts of muted authors."""

from functools import cache
from typing import Any, TypeVar

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Lower, Now
from django.db.models.lookups import In

from newsroom.db.planner_hints import ExistsForRow, in_subquery
from newsroom.posts.models import Post
from newsroom.rules.models import Mute

Posts = TypeVar("Posts", bound=QuerySet[Post])


def without_muted(posts: Posts) -> Posts:
    """The one filter for every list and alert.

    The handles are read once, as a set, so that few posts need the subquery on their network.
    """
    return posts.filter(~Q(In(Lower("author"), _handles()), _is_muted()))


def only_muted(posts: Posts) -> Posts:
    """Looks them up by handle, for which there is an index on leads."""
    return posts.filter(in_subquery(_handles(), Lower("author")), _is_muted())


def _in_force() -> QuerySet[Any]:
    return Mute.objects.annotate(handle=Lower("author")).exclude(expires_at__lte=Now())


@cache  # this and the next take a millisecond to build
def _handles() -> Subquery:
    return Subquery(_in_force().values("handle"))


@cache
def _is_muted() -> ExistsForRow:
    its_network = Q(network="") | Q(network=OuterRef("network"))
    return ExistsForRow(_in_force().filter(its_network, handle=Lower(OuterRef("author"))))
