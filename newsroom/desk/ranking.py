"""Which posts the ranked list shows."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.posts.models import Annotation, Post

PAGE_SIZE = 50
# A reviewed post stays this long among those to review, so that a slip can be seen and undone.
LINGER = timedelta(seconds=60)


class Show(models.TextChoices):
    OPEN = "open", _("To review")
    REVIEWED = "reviewed", _("Reviewed")
    ALL = "all", _("All")


@dataclass(frozen=True, slots=True)
class Selection:
    show: str = Show.OPEN
    hours: int = 24  # since it was received, so that an old file shows at once; 0 is no limit
    page: int = 1


def ranked_page(selection: Selection) -> tuple[list[Post], bool]:
    """The posts of one page, and whether another page follows."""
    now = timezone.now()
    posts = Post.objects.ranked()
    if selection.hours:
        posts = posts.filter(received_at__gte=now - timedelta(hours=selection.hours))
    verdicts = Annotation.objects.in_force()
    if selection.show == Show.OPEN:
        posts = posts.exclude(
            Exists(verdicts.filter(post=OuterRef("pk"), created_at__lt=now - LINGER))
        )
    elif selection.show == Show.REVIEWED:
        posts = posts.filter(pk__in=verdicts.values("post"))
    start = (selection.page - 1) * PAGE_SIZE
    page = list(posts[start : start + PAGE_SIZE + 1])
    return page[:PAGE_SIZE], len(page) > PAGE_SIZE
