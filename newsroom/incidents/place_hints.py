"""Weak evidence of where a witness is: their profile, and the places in their recent posts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import lru_cache

from django.db.models import QuerySet

from classifier.grouping.clues import READ_LENGTH
from classifier.grouping.spots import ROUTES, Spot
from classifier.signals.places.finding import find_places
from classifier.signals.places.gazetteer import Gazetteer
from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared_objects
from newsroom.incidents.models import PlaceHint
from newsroom.places.gazetteer import current_gazetteer
from newsroom.posts.models import Post

RECENT = timedelta(hours=6)
RECENT_POSTS = 5


def find_hints(posts: Collection[Post]) -> list[PlaceHint]:
    """Unsaved. At most two for a post: its profile's place, and its author's latest."""
    earlier = _earlier_posts(posts)
    if not (earlier or any(post.author_location for post in posts)):
        return []
    gazetteer = current_gazetteer()

    def hints(post: Post) -> Iterator[PlaceHint]:
        if spot := first_spot(post.author_location, gazetteer):
            yield PlaceHint(post=post, spot=spot)
        for source in earlier.get(post.pk, []):
            if spot := first_spot(source.text[:READ_LENGTH], gazetteer):
                yield PlaceHint(post=post, source=source, spot=spot)
                return

    return [hint for post in posts for hint in hints(post)]


def stored_hints(post_ids: Collection[int]) -> defaultdict[int, tuple[Spot, ...]]:
    spots: defaultdict[int, tuple[Spot, ...]] = defaultdict(tuple)
    for hint in _hints_of(post_ids):
        spots[hint.post_id] += (Spot(*hint.spot),)
    return spots


@prepared_objects
def _hints_of(post_ids: Collection[int]) -> QuerySet[PlaceHint]:
    return PlaceHint.objects.filter(in_values("post", post_ids)).order_by("id")


@lru_cache(maxsize=2048)
def first_spot(text: str, gazetteer: Gazetteer) -> Spot | None:
    """A line or a road says little of where someone is, and so does a name that many share."""
    places = find_places(text, gazetteer)
    return next((Spot.of(p) for p in places if p.prefecture and p.kind not in ROUTES), None)


def _earlier_posts(posts: Collection[Post]) -> dict[int, list[Post]]:
    """For each that has any, its author's posts before it, the latest first."""
    if not (signed := [post for post in posts if post.author]):
        return {}
    times = [post.created_at for post in signed]
    by_author = defaultdict(list)
    for each in _written({post.author for post in signed}, min(times) - RECENT, max(times)):
        by_author[each.network, each.author].append(each)
    found = {
        post.pk: [
            each
            for each in by_author[post.network, post.author]
            if post.created_at - RECENT <= each.created_at < post.created_at
        ][:RECENT_POSTS]
        for post in signed
    }
    return {id: earlier for id, earlier in found.items() if earlier}


@prepared_objects
def _written(authors: set[str], start: datetime, end: datetime) -> QuerySet[Post]:
    posts = Post.objects.present().filter(
        in_values("author", authors), created_at__gte=start, created_at__lte=end
    )
    return posts.only("network", "author", "created_at", "text").order_by("-created_at")
