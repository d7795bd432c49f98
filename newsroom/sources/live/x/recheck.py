"""X announces no deletions, so the posts that matter are looked up again."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Annotation, Post
from newsroom.sources.live.x.meter import read_meter
from newsroom.sources.models import Source, XCheck
from newsroom.sources.networks.record import Record, id_order
from newsroom.sources.networks.x_posts import NETWORK
from newsroom.sources.networks.x_v2 import HISTORY

BATCH_SIZE = 100
MIN_INTERVAL = timedelta(minutes=10)
MAX_INTERVAL = timedelta(hours=23)  # X's terms allow 24
TOP_RANKED = 200  # the top of the last day's ranking
MAX_LEAD_AGE = timedelta(days=30)

_GONE = ("resource-not-found", "not-authorized-for-resource", "resource-unavailable")


def due_posts(source: Source) -> dict[str, Post]:
    """The next posts to look up, by the id of the newest version known."""
    meter, now = read_meter(source), timezone.now()
    limit = BATCH_SIZE
    if meter.cap is not None and meter.left is not None:
        # Half the cap at most, so that there is always room for news.
        limit = max(0, min(limit, meter.left, meter.cap // 2 - meter.rechecks))
    due = (
        Post.objects.present()
        .filter(_worth_checking(), received_at__lte=now - MIN_INTERVAL)
        .filter(Q(x_check__isnull=True) | Q(x_check__due_at__lte=now))
        # Not a plain comparison, for which SQLite would walk every post from X.
        .filter(network__iexact=NETWORK, external_id__regex=r"^[0-9]{1,19}$")
        .order_by(F("x_check__due_at").asc(nulls_first=True), "-id")
        .prefetch_related("aliases")
    )
    return {
        max([post.external_id, *(a.external_id for a in post.aliases.all())], key=id_order): post
        for post in due[:limit]
    }


def _worth_checking() -> Q:
    now = timezone.now()
    leads = Post.objects.filter(lead=True, received_at__gte=now - MAX_LEAD_AGE)
    shown = Post.objects.filter(received_at__gte=now - timedelta(days=1)).ranked()[:TOP_RANKED]
    return (
        Q(id__in=Annotation.objects.values("post_id"))
        | Q(id__in=leads.values("id"))
        | Q(id__in=shown.values("id"))
    )


@transaction.atomic
def apply_lookup(requested: dict[str, Post], reply: Record) -> list[str]:
    """Erase what X says is gone, and return the ids of versions that are newer than ours.

    A post that is merely absent from the reply stays: erasing cannot be undone.
    """
    gone = {
        error.text("resource_id", "value")
        for error in reply.children("errors")
        if error.text("type").endswith(_GONE)
    }
    erase_posts(Post.objects.filter(id__in=[requested[id].id for id in gone & requested.keys()]))
    now = timezone.now()
    for post in requested.values():
        # Most deletions and all edits come early, so the interval grows with the post's age.
        interval = min(6 * (now - post.created_at), MAX_INTERVAL)
        XCheck.objects.update_or_create(
            post=post, defaults={"due_at": now + max(interval, MIN_INTERVAL)}
        )
    return [
        str(history[-1])
        for found in reply.children("data")
        if len(history := found.values(*HISTORY)) > 1
        and (id := found.text("id")) in requested
        and (str(history[-1]) != id or not requested[id].edited_at)
    ]
