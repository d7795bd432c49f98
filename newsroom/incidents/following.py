"""Following a witness for a few hours, so that all their posts reach the incident."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.incidents.models import FollowedWitness, GroupingLock, Report
from newsroom.incidents.next_posts import later_posts
from newsroom.incidents.post_facts import author_hash
from newsroom.incidents.queue import request_grouping
from newsroom.incidents.tally import FIRST_HAND
from newsroom.posts.models import Post

FOLLOW_HOURS = 6


def can_follow(post: Post) -> bool:
    return bool(post.author) and Report.objects.filter(post=post, claim__in=FIRST_HAND).exists()


def current_follow(post: Post) -> FollowedWitness | None:
    """Of its author, from this post or another."""
    follows = FollowedWitness.objects.filter(
        until__gt=timezone.now(), post__report__claim__in=FIRST_HAND
    )
    joined = follows.select_related("editor", "post__report__incident")
    return joined.filter(author_hash=_author(post)).first()


@transaction.atomic
def follow_witness(post: Post, editor: User) -> None:
    """What they have written since this post joins too. An author is followed to one incident."""
    GroupingLock.acquire()
    if not can_follow(post):
        raise ValidationError(_("Only a named witness of an incident can be followed."))
    until = timezone.now() + timedelta(hours=FOLLOW_HOURS)
    FollowedWitness.objects.update_or_create(
        {"post": post, "editor": editor, "until": until}, author_hash=_author(post)
    )
    request_grouping(later_posts([post]))


def stop_following(post: Post) -> None:
    """The posts that have joined stay."""
    now = timezone.now()
    follows = FollowedWitness.objects.filter(author_hash=_author(post), until__gt=now)
    follows.update(until=now)


def _author(post: Post) -> int:
    return author_hash(post.network, post.author)
