"""A witness's next posts, which join their incident however little they say."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import Max, Min, QuerySet

from classifier.grouping.sorter import NEXT_POST_SECONDS
from classifier.labels import Importance
from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.incidents.models import FollowedWitness, Report
from newsroom.incidents.post_facts import author_hash, author_hash_of, posted_at
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.posts.fetching import post_ids_by_key
from newsroom.posts.models import Post

# After a report, in seconds: any post, one with footage, and a reply in their own thread.
ANY_POST, FOOTAGE, OWN_THREAD = NEXT_POST_SECONDS, 2 * 3600, 12 * 3600


class Earlier(NamedTuple):
    """The columns of a report."""

    at: float
    post: int
    incident: int
    author_hash: int | None
    claim: str
    importance: str


def recent_reports(posts: Collection[Post]) -> defaultdict[int | None, list[Earlier]]:
    """The first-hand reports that their authors made around or before them, oldest first."""
    found = defaultdict(list)
    if times := [posted_at(post) for post in posts]:
        authors = set(filter(None, map(author_hash_of, posts)))
        rows = _reports_by(authors, min(times) - OWN_THREAD, max(times))
        for report in sorted(map(Earlier._make, rows)):
            found[report.author_hash].append(report)
    return found


def by_witnesses(post_ids: Collection[int]) -> set[int]:
    """Those that may be next posts. Every judged post passes here, so it reads little."""
    hashes = {id: author_hash(network, author) for id, network, author in _signed(post_ids)}
    signed = Post.objects.filter(in_values("id", hashes))
    first, last = signed.aggregate(Min("created_at"), Max("created_at")).values()
    if not first:
        return set()
    reports = _reports_by(hashes.values(), first.timestamp() - OWN_THREAD, last.timestamp())
    known = {Earlier._make(row).author_hash for row in reports}
    known.update(author for (author,) in _followed(hashes.values(), first))
    return {id for id, author in hashes.items() if author in known}


@prepared
def _signed(post_ids: Collection[int]) -> QuerySet[Any]:
    posts = Post.objects.filter(in_values("id", post_ids)).exclude(author="")
    return posts.values_list("id", "network", "author")


@prepared
def _reports_by(authors: Collection[int], start: float, end: float) -> QuerySet[Any]:
    reports = Report.objects.filter(in_values("author_hash", authors), claim__in=FIRST_HAND)
    return reports.filter(at__gte=start, at__lte=end).values_list(*Earlier._fields)


@prepared
def _followed(authors: Collection[int], at: datetime) -> QuerySet[Any]:
    follows = FollowedWitness.objects.filter(in_values("author_hash", authors), until__gte=at)
    return follows.values_list("author_hash")


def parents_of(posts: Iterable[Post]) -> dict[int, int]:
    """The stored post that each answers or quotes."""
    keys = {post.pk: (post.network, post.reply_to) for post in posts if post.reply_to}
    ids = post_ids_by_key(keys.values())
    return {id: ids[key] for id, key in keys.items() if ids.get(key, id) != id}


def continued_incidents(posts: Collection[Post]) -> dict[int, int]:
    """For those that go on from a report by their author, its incident."""
    reports = recent_reports(posts)
    sequels = [post for post in posts if author_hash_of(post) in reports]
    parents = parents_of(sequels)
    found = {}
    for post in sequels:
        at, own = posted_at(post), reports[author_hash_of(post)]
        wait = FOOTAGE if post.media else ANY_POST
        answered = [each for each in own if each.post == parents.get(post.pk)]
        # After a tremor or a delay, people go back to talking of other things.
        recent = [
            each
            for each in own
            if each.claim == Standing.WITNESS
            and each.importance != Importance.ROUTINE
            and each.post != post.pk
            and 0 <= at - each.at <= wait
        ]
        if earlier := [each for each in answered if at - each.at <= OWN_THREAD] or recent:
            found[post.pk] = earlier[-1].incident
    return found | followed_incidents(posts)


def followed_incidents(posts: Collection[Post]) -> dict[int, int]:
    """For those by a witness whom an editor was following, that witness's incident."""
    if not posts:
        return {}
    by_author = {author: rest for author, *rest in _follows(min(post.created_at for post in posts))}
    found = {}
    for post in posts if by_author else ():
        if follow := by_author.get(author_hash_of(post) or 0):
            first, since, until, incident = follow
            if post.pk != first and since <= posted_at(post) <= until.timestamp():
                found[post.pk] = incident
    return found


@prepared
def _follows(at: datetime) -> QuerySet[Any]:
    follows = FollowedWitness.objects.filter(until__gte=at, post__report__claim__in=FIRST_HAND)
    columns = ("author_hash", "post", "post__report__at", "until", "post__report__incident")
    return follows.values_list(*columns)


def later_posts(reports: Collection[Post]) -> list[int]:
    """What their authors wrote next that is no report by itself."""
    since: dict[tuple[str, str], float] = {}
    for post in sorted(reports, key=posted_at, reverse=True):
        if post.author:
            since[post.network, post.author] = posted_at(post)
    if not since:
        return []
    ends = min(since.values()), max(map(posted_at, reports)) + OWN_THREAD
    posts = Post.objects.present().filter(
        in_values("author", {author for _, author in since}),
        created_at__range=[datetime.fromtimestamp(end, UTC) for end in ends],
    )
    rows = posts.values_list("id", "network", "author", "created_at", "report__claim")
    return [
        id
        for id, network, author, at, claim in rows
        if at.timestamp() >= since.get((network, author), float("inf"))
        and claim in (None, Standing.REPEAT, Standing.WITHDRAWN)
    ]
