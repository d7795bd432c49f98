"""Who has which post open."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.desk.models import Presence
from newsroom.posts.fetching import lock_stored
from newsroom.web.pushing import Topic, announce

# A page repeats its open post every 15 seconds. One that has crashed still shows for this long.
PRESENCE_TIMEOUT = timedelta(seconds=35)


def record_open_post(editor: User, post_id: int) -> None:
    """Does nothing if the post is no longer stored."""
    now = timezone.now()
    # The usual case is one statement, so that SQLite is not locked while Python builds the next.
    if Presence.objects.filter(editor=editor, post=post_id).update(seen_at=now):
        return
    with transaction.atomic():
        if lock_stored([post_id]):
            fields = {"post_id": post_id, "seen_at": now}
            Presence.objects.update_or_create(editor=editor, defaults=fields)
            announce(Topic.PRESENCE)


def record_closed_post(editor: User, post_id: int) -> None:
    Presence.objects.filter(editor=editor, post=post_id).delete()
    announce(Topic.PRESENCE)


def open_posts() -> list[dict[str, object]]:
    present = Presence.objects.filter(seen_at__gte=timezone.now() - PRESENCE_TIMEOUT)
    rows = present.order_by("editor").values_list("post", "editor", "editor__username")
    return [{"post": post, "editor": editor, "name": name} for post, editor, name in rows]
