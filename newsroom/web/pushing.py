"""Saying that something has changed, and marking the views whose answers are pushed to pages.

`web.event_stream` runs those views and sends their answers.
"""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypeVar

from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from newsroom.web.models import TopicRevision

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class Topic(StrEnum):
    POSTS = auto()
    INCIDENTS = auto()
    ALERTS = auto()
    PRESENCE = auto()
    BULLETINS = auto()


def announce(topic: Topic) -> None:
    """Tells every web process. Inside a transaction, it takes effect with the commit."""

    def revise() -> None:
        TopicRevision.objects.bulk_create(
            [TopicRevision(topic=topic, revision=secrets.randbits(63))],
            update_conflicts=True,
            unique_fields=["topic"],
            update_fields=["revision"],
        )

    if connection.vendor == "sqlite":  # its one write lock would have to be won again
        revise()
    else:  # writers would wait for each other's lock on the row
        transaction.on_commit(revise, robust=True)


@dataclass(frozen=True)
class Pushed:
    topics: tuple[Topic, ...]
    shared: bool
    every: float


def pushed(*topics: Topic, shared: bool = False, every: float = 5) -> Callable[[View], View]:
    """Lets pages watch a view. It is run when a topic is announced, and else `every` few seconds.

    It gets a GET request as from htmx, with a user and no session. A `shared` view's answer depends
    only on the address, the language, and the user's role and `always_blur`.
    """

    def mark(view: View) -> View:
        view.pushed = Pushed(topics, shared, every)  # type: ignore[attr-defined]
        return view

    return mark


@dataclass(frozen=True)
class Part:
    version: str
    render: Callable[[], object]  # gives JSON data; called only when `version` has changed


class PartsResponse(HttpResponse):
    """A JSON object that is costly to make whole, such as a list's cards by id.

    Watching pages are sent only the parts that have changed. Any other request gets them all.
    """

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(content_type="application/json")
        self.parts = parts

    def render(self) -> "PartsResponse":
        rendered = {key: part.render() for key, part in self.parts.items()}
        self.content = json.dumps(rendered, ensure_ascii=False)
        return self


def previous_parts(request: HttpRequest) -> list[str]:
    """The keys of the `PartsResponse` that the watching pages have."""
    return getattr(request, "previous_parts", [])
