"""Who has which post open."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.db.prepared import prepared
from newsroom.desk.models import Presence
from newsroom.posts.models import Post

# A page says it again every five seconds, so this is how long a closed tab lingers.
LASTS = timedelta(seconds=12)


def note_open(editor: User, post_id: int) -> None:
    if Post.objects.filter(pk=post_id).exists():
        fields = {"post_id": post_id, "seen_at": timezone.now()}
        # One statement, so that SQLite is not locked while Python builds the next.
        if not Presence.objects.filter(editor=editor).update(**fields):
            Presence.objects.update_or_create(editor=editor, defaults=fields)


def open_posts() -> list[tuple[int, str]]:
    """Each post that is open, with its editor's name."""
    return _seen_since(timezone.now() - LASTS)


@prepared
def _seen_since(since: datetime) -> QuerySet[Presence, tuple[int, str]]:
    present = Presence.objects.filter(seen_at__gte=since).order_by("editor")
    return present.values_list("post", "editor__username")


def opened_by_colleagues(opened: list[tuple[int, str]], editor: User) -> dict[int, list[str]]:
    """Their names, by post id."""
    names = defaultdict(list)
    for post_id, name in opened:
        if name != editor.username:
            names[post_id].append(name)
    return names
