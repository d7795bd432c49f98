"""Who has which post open."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.desk.models import Presence
from newsroom.posts.fetching import lock_stored

# A page reports its open post every five seconds. A closed tab still shows for this long.
PRESENCE_TIMEOUT = timedelta(seconds=12)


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


def open_posts() -> list[tuple[int, str]]:
    """Each post that is open, with its editor's name."""
    present = Presence.objects.filter(seen_at__gte=timezone.now() - PRESENCE_TIMEOUT).order_by(
        "editor"
    )
    return list(present.values_list("post", "editor__username"))


def opened_by_colleagues(opened: list[tuple[int, str]], editor: User) -> dict[int, list[str]]:
    """Their names, by post id."""
    names = defaultdict(list)
    for post_id, name in opened:
        if name != editor.username:
            names[post_id].append(name)
    return names
