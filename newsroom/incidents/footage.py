"""Finding the open incidents that footage with hardly any words may show."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from classifier.grouping.profile import Profile
from classifier.grouping.spots import Agreement, Spot, agreement, best_agreement
from classifier.labels import Importance
from classifier.signals.places.finding import find_places
from classifier.text.normalise import readable
from newsroom.db.bulk import in_values
from newsroom.incidents.models import Incident, Offer
from newsroom.incidents.place_hints import first_spot
from newsroom.places.gazetteer import current_gazetteer
from newsroom.posts.models import Post
from newsroom.posts.models.post import HAS_MEDIA

FEW_WORDS = 20  # characters, without links, mentions and hashtags
NEAR_KM = 3
AROUND = timedelta(hours=1)  # before an incident's first post, and after its last
INCIDENTS_TRIED = 200  # the highest
PER_POST, PER_INCIDENT = 2, 12
# With no place at all, a video is offered only on news of that moment, and while footage is rare.
AT_ONCE, RARE = timedelta(minutes=10), 20
UNPLACED_PER_INCIDENT = 4


def is_bare_footage(post: Post) -> bool:
    return bool(post.media) and len(readable(post.text).text) <= FEW_WORDS


def offer_footage(posts: Collection[Post]) -> None:
    """Under the lock, for posts that are in no incident."""
    if not (posts := list(filter(is_bare_footage, posts))):
        return
    times = [post.created_at for post in posts]
    current = Incident.objects.open().filter(
        last_at__gte=min(times) - AROUND, first_at__lte=max(times) + AROUND
    )
    incidents = current.exclude(importance=Importance.ROUTINE).order_by("-rank")[:INCIDENTS_TRIED]
    if not (profiles := {each: Profile.from_json(each.profile, each.pk) for each in incidents}):
        return
    waiting = Offer.objects.filter(in_values("incident", [each.pk for each in profiles]))
    counts = Counter(waiting.filter(declined=False).values_list("incident", flat=True))
    offers = []
    for post in posts:
        for offer in list(_offers(post, profiles))[:PER_POST]:
            named = offer.place and not offer.from_profile
            if counts[offer.incident_id] < (PER_INCIDENT if named else UNPLACED_PER_INCIDENT):
                counts[offer.incident_id] += 1
                offers.append(offer)
    Offer.objects.bulk_create(offers, ignore_conflicts=True)


def _offers(post: Post, profiles: dict[Incident, Profile]) -> Iterator[Offer]:
    gazetteer = current_gazetteer()
    geotag = (post.lat, post.lon) if post.lat and post.lon else None
    named = list(map(Spot.of, find_places(post.text, gazetteer, geotag)))
    spots = named or list(filter(None, [first_spot(post.author_location, gazetteer)]))
    by_time = not named and _is_rare_video(post)
    for incident, profile in profiles.items():
        gap = max(incident.first_at - post.created_at, post.created_at - incident.last_at)
        if gap > AROUND:
            continue
        is_breaking = gap <= AT_ONCE and profile.grade >= Importance.NEWS.grade
        if near := _near(spots, profile):
            yield Offer(incident=incident, post=post, place=near.name, from_profile=not named)
        elif by_time and is_breaking and best_agreement(spots, profile.spots) >= Agreement.UNKNOWN:
            yield Offer(incident=incident, post=post)


def _near(spots: Sequence[Spot], profile: Profile) -> Spot | None:
    for spot in spots:
        for other in [*profile.scene, *profile.routes]:
            km = spot.km_to(other) if spot.is_site and other.is_site else None
            if agreement(spot, other) >= Agreement.TOWN or (km is not None and km <= NEAR_KM):
                return spot
    return None


def _is_rare_video(post: Post) -> bool:
    if not any(item["kind"] == "video" for item in post.media):
        return False
    before = Post.objects.filter(HAS_MEDIA, id__lt=post.pk).order_by("-id")
    times = before.values_list("created_at", flat=True)[RARE : RARE + 1]
    return all(abs(post.created_at - at) > AT_ONCE for at in times)
