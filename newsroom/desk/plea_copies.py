"""What a plea's card shows of its copies, or of the plea that it may copy.

`incidents.originals` decides which they are.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from newsroom.db.bulk import in_values, objects_by_id
from newsroom.db.prepared import prepared, prepared_objects
from newsroom.incidents.models import Lookalike, Report
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted

ADDRESSES_SHOWN, POSTS_READ = 8, 100
UNPLACED_LENGTH = 24  # code points of text shown for a copy in which no place was found
_ADDRESS_TAIL = re.compile(r"[^\s、。，！!ぁ-ゖ]{0,20}")


class CopyGroup(NamedTuple):
    """A copy that an editor has split off is in another incident, and so on a card of its own."""

    incident: int
    first_post: int

    def filter(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        return posts.filter(
            report__original_post_id=self.first_post, report__incident=self.incident
        )


@dataclass(frozen=True, slots=True)
class PleaCopies:
    """The copies of one plea, as its card shows them."""

    incident: int
    posts: int  # with the post itself
    addresses: list[tuple[str, int]]  # other than its own, each with its earliest post
    possible: tuple[str, int] | None = None  # the address and post whose words it shares


def copy_groups(post_ids: Collection[int]) -> dict[int, CopyGroup]:
    """The group of each plea, by post id. A post that has no incident yet is left out."""
    return {post: CopyGroup(incident, first) for post, incident, first in _groups_of(post_ids)}


@prepared
def _groups_of(post_ids: Collection[int]) -> QuerySet[Any]:
    reports = Report.objects.filter(in_values("post", post_ids))
    return reports.values_list("post", "incident", "original_post_id")


def last_verdicts(groups: Collection[CopyGroup]) -> dict[CopyGroup, datetime]:
    rows = _verdict_times([group.first_post for group in groups])
    return {CopyGroup(incident, first): at for incident, first, at in rows}


@prepared
def _verdict_times(first_posts: Collection[int]) -> QuerySet[Any]:
    """The latest last."""
    verdicts = Annotation.objects.in_force().filter(post__in=_copies_of(first_posts).values("post"))
    columns = ("post__report__incident", "post__report__original_post_id", "created_at")
    return verdicts.values_list(*columns).order_by("created_at")


def _count_copies(posts: Iterable[Post]) -> dict[int, tuple[CopyGroup, int]]:
    """For each plea among the posts that has copies, its group and how many posts that has."""
    groups = copy_groups([post.id for post in posts if post.life_at_risk])
    rows = _group_sizes([group.first_post for group in groups.values()])
    sizes = {CopyGroup(incident, first): size for incident, first, size in rows if size > 1}
    return {post: (group, sizes[group]) for post, group in groups.items() if group in sizes}


@prepared
def _group_sizes(first_posts: Collection[int]) -> QuerySet[Any]:
    reports = _copies_of(first_posts).filter(post__deleted_at__isnull=True)
    return reports.values_list("incident", "original_post_id").annotate(Count("id"))


def plea_copies_of(posts: Sequence[Post]) -> dict[int, PleaCopies]:
    counted = _count_copies(posts)
    addresses = {group: _addresses_in(group) for group, _ in set(counted.values())}
    resembled = _resembled([post.pk for post in posts if post.life_at_risk])
    plea_copies = {id: PleaCopies(0, 1, [], first) for id, first in resembled.items()}
    for post in posts:
        if post.pk in counted:
            group, size = counted[post.pk]
            others = [pair for pair in addresses[group].items() if pair[0] != _address_of(post)]
            plea_copies[post.pk] = PleaCopies(
                group.incident, size, others[:ADDRESSES_SHOWN], resembled.get(post.pk)
            )
    return plea_copies


def _resembled(post_ids: Collection[int]) -> dict[int, tuple[str, int]]:
    first_of = dict(_lookalikes(post_ids))
    found = objects_by_id(first_of.values(), model=Post, only=("text", "places", "deleted_at"))
    addresses = {post.pk: _address_of(post) for post in found if not post.deleted_at}
    return {id: (addresses[first], first) for id, first in first_of.items() if first in addresses}


@prepared
def _lookalikes(post_ids: Collection[int]) -> QuerySet[Any]:
    lookalikes = Lookalike.objects.filter(in_values("post", post_ids))
    return lookalikes.values_list("post", "first_post_id")


def _copies_of(first_posts: Collection[int]) -> QuerySet[Report]:
    return Report.objects.filter(in_values("original_post_id", first_posts))


def _addresses_in(group: CopyGroup) -> dict[str, int]:
    addresses: dict[str, int] = {}
    for post in _first_posts_in(*group):
        addresses.setdefault(_address_of(post), post.pk)
    return addresses


@prepared_objects
def _first_posts_in(incident: int, first_post: int) -> QuerySet[Post]:
    posts = CopyGroup(incident, first_post).filter(without_muted(Post.objects.present()))
    return posts.order_by("created_at", "id").only("text", "places")[:POSTS_READ]


def _address_of(post: Post) -> str:
    if not (place := next((place for place in post.places if place.get("end")), None)):
        return post.text[:UNPLACED_LENGTH]
    rest = _ADDRESS_TAIL.match(post.text, place["end"])
    return post.text[place.get("start", 0) : rest.end() if rest else place["end"]]
