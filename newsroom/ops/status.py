"""How the desk is doing."""

from dataclasses import dataclass

from newsroom.incidents.models import Incident
from newsroom.jobs.models import Heartbeat
from newsroom.posts.models import Annotation, Post
from newsroom.versions.active import active_model


@dataclass(frozen=True, slots=True)
class DeskStatus:
    posts: int
    unscored: int
    set_aside: int
    annotations: int
    incidents: int
    model: str
    workers: int


def current_status() -> DeskStatus:
    return DeskStatus(
        posts=Post.objects.count(),
        # Each half has a partial index.
        unscored=sum(
            Post.objects.unscored().filter(lane__isnull=out).count() for out in (False, True)
        ),
        set_aside=Post.objects.set_aside().count(),
        annotations=Annotation.objects.count(),
        incidents=Incident.objects.listed().count(),
        model=active_model().name,
        workers=Heartbeat.objects.alive("scoring").count(),
    )
