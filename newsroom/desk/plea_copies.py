"""Copies of a plea with the address swapped. They are one card, on which each address is a link."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet

from newsroom.db.bulk import in_values
from newsroom.incidents.models import Report
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted

ADDRESSES_SHOWN, POSTS_READ = 8, 100
UNPLACED_LENGTH = 24  # code points that stand for a copy in which no place was found
_REST_OF_ADDRESS = re.compile(r"[^\s、。，！!ぁ-ゖ]{0,20}")


class CopyGroup(NamedTuple):
    """A copy that an editor has split off is in another incident, and so on a card of its own."""

    incident: int
    first_post: int

    def among(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        return posts.filter(report__family=self.first_post, report__incident=self.incident)


@dataclass(frozen=True, slots=True)
class PleaCopies:
    """Of one post."""

    incident: int
    posts: int  # with the post itself
    addresses: list[tuple[str, int]]  # other than its own, each with its earliest post


def copy_groups(post_ids: Collection[int]) -> dict[int, CopyGroup]:
    """Pass posts with a life at risk. One that is not grouped yet has none."""
    if not post_ids:
        return {}
    reports = Report.objects.filter(in_values("post", post_ids))
    rows = reports.values_list("post", "incident", "family")
    return {post: CopyGroup(incident, first) for post, incident, first in rows}


def last_verdicts(families: Collection[CopyGroup]) -> dict[CopyGroup, datetime]:
    if not families:
        return {}
    verdicts = Annotation.objects.in_force().filter(post__in=_reports_in(families).values("post"))
    rows = verdicts.values_list("post__report__incident", "post__report__family")
    latest = rows.annotate(Max("created_at"))
    return {CopyGroup(incident, first): at for incident, first, at in latest}


def count_plea_copies(posts: Iterable[Any]) -> dict[int, tuple[CopyGroup, int]]:
    """For each plea among the posts that has copies, its family and how many posts that has."""
    if not (families := copy_groups([post.id for post in posts if post.life_at_risk])):
        return {}
    reports = _reports_in(families.values()).filter(post__deleted_at__isnull=True)
    rows = reports.values_list("incident", "family").annotate(Count("id"))
    sizes = {CopyGroup(incident, first): size for incident, first, size in rows if size > 1}
    return {post: (family, sizes[family]) for post, family in families.items() if family in sizes}


def plea_copies_of(posts: Sequence[Post]) -> dict[int, PleaCopies]:
    counted = count_plea_copies(posts)
    addresses = {family: _addresses_in(family) for family, _ in set(counted.values())}
    relatives = {}
    for post in posts:
        if post.pk in counted:
            family, size = counted[post.pk]
            others = [pair for pair in addresses[family].items() if pair[0] != _address_of(post)]
            relatives[post.pk] = PleaCopies(family.incident, size, others[:ADDRESSES_SHOWN])
    return relatives


def _reports_in(families: Iterable[CopyGroup]) -> QuerySet[Report]:
    return Report.objects.filter(in_values("family", [family.first_post for family in families]))


def _addresses_in(family: CopyGroup) -> dict[str, int]:
    posts = family.among(without_muted(Post.objects.present())).order_by("created_at", "id")
    addresses: dict[str, int] = {}
    for post in posts.only("text", "places")[:POSTS_READ]:
        addresses.setdefault(_address_of(post), post.pk)
    return addresses


def _address_of(post: Post) -> str:
    if not (place := next((place for place in post.places if place.get("end")), None)):
        return post.text[:UNPLACED_LENGTH]
    rest = _REST_OF_ADDRESS.match(post.text, place["end"])
    return post.text[place.get("start", 0) : rest.end() if rest else place["end"]]
