"""What each editor has seen of each story, so that what is new can be marked."""

from newsroom.accounts.models import User
from newsroom.desk.models import Look
from newsroom.incidents.models import Incident

MAX_REMEMBERED = 2_000  # stories, the latest first


def record_look(editor: User, incident: Incident, posts: int, last_post_id: int) -> None:
    look = Look(editor=editor, incident=incident, posts=posts, last_post_id=last_post_id)
    Look.objects.bulk_create(
        [look],
        update_conflicts=True,
        unique_fields=["incident", "editor"],
        update_fields=["posts", "last_post_id"],
    )


def posts_seen_by(editor: User) -> dict[int, int]:
    """How many posts each incident had, by its id."""
    looks = Look.objects.filter(editor=editor).order_by("-id")
    return dict(looks.values_list("incident", "posts")[:MAX_REMEMBERED])


def last_post_seen(editor: User, incident: Incident) -> int | None:
    looks = Look.objects.filter(editor=editor, incident=incident)
    return looks.values_list("last_post_id", flat=True).first()
