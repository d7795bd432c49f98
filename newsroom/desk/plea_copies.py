"""What a plea's card shows of its copies, or of the plea that it may copy.

`incidents.originals` decides which they are.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet

from newsroom.db.bulk import in_values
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
    if not post_ids:
        return {}
    reports = Report.objects.filter(in_values("post", post_ids))
    rows = reports.values_list("post", "incident", "original_post_id")
    return {post: CopyGroup(incident, first) for post, incident, first in rows}


def last_verdicts(groups: Collection[CopyGroup]) -> dict[CopyGroup, datetime]:
    if not groups:
        return {}
    verdicts = Annotation.objects.in_force().filter(post__in=_reports_in(groups).values("post"))
    rows = verdicts.values_list("post__report__incident", "post__report__original_post_id")
    latest = rows.annotate(Max("created_at"))
    return {CopyGroup(incident, first): at for incident, first, at in latest}


def _count_copies(posts: Iterable[Post]) -> dict[int, tuple[CopyGroup, int]]:
    """For each plea among the posts that has copies, its group and how many posts that has."""
    if not (groups := copy_groups([post.id for post in posts if post.life_at_risk])):
        return {}
    reports = _reports_in(groups.values()).filter(post__deleted_at__isnull=True)
    rows = reports.values_list("incident", "original_post_id").annotate(Count("id"))
    sizes = {CopyGroup(incident, first): size for incident, first, size in rows if size > 1}
    return {post: (group, sizes[group]) for post, group in groups.items() if group in sizes}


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
    if not post_ids:
        return {}
    lookalikes = Lookalike.objects.filter(in_values("post", post_ids))
    first_of = dict(lookalikes.values_list("post", "first_post_id"))
    firsts = Post.objects.present().only("text", "places").in_bulk(first_of.values())
    return {
        post: (_address_of(firsts[first]), first)
        for post, first in first_of.items()
        if first in firsts
    }


def _reports_in(groups: Iterable[CopyGroup]) -> QuerySet[Report]:
    return Report.objects.filter(
        in_values("original_post_id", [group.first_post for group in groups])
    )


def _addresses_in(group: CopyGroup) -> dict[str, int]:
    posts = group.filter(without_muted(Post.objects.present())).order_by("created_at", "id")
    addresses: dict[str, int] = {}
    for post in posts.only("text", "places")[:POSTS_READ]:
        addresses.setdefault(_address_of(post), post.pk)
    return addresses


def _address_of(post: Post) -> str:
    if not (place := next((place for place in post.places if place.get("end")), None)):
        return post.text[:UNPLACED_LENGTH]
    rest = _ADDRESS_TAIL.match(post.text, place["end"])
    return post.text[place.get("start", 0) : rest.end() if rest else place["end"]]
