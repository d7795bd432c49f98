from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from classifier.signals.places.place import Place
from newsroom.jobs.models import QueueItem
from newsroom.posts import incoming
from newsroom.posts.choices import CATEGORIES, STANCES, VERDICTS, VERIFICATIONS, display_method

# A life at risk goes above every felt quake and late train, whatever the model thinks of either.
RANKING = ("-life_at_risk", "-lead", "-score", "-id")
# The conditions of partial indexes. A query has to repeat one for its index to be used.
HAS_MEDIA = ~Q(media=[])
MAY_BE_LOCAL = Q(area__gt=0) | Q(life_at_risk=True)
SET_ASIDE = Q(score__isnull=True, lane__isnull=True) & ~Q(failure="")


def flagged(*values: bool) -> Q:
    """`lead` among these values, written so that the ranking's index can seek a range of scores."""
    # SQLite needs every value of its first columns named, and uses no index for a bare `lead`.
    return Q(life_at_risk__in=[False, True], lead__in=values)


class Lane(models.IntegerChoices):
    """Where a post waits to be judged. Workers empty the lower numbers first."""

    PROMISING = 0  # live, with an incident word or a query's match
    LIVE = 1
    IMPORT = 2
    RESCORE = 3


class PostQuerySet(models.QuerySet["Post"]):
    def present(self) -> Self:
        """Not deleted by their authors."""
        return self.filter(deleted_at__isnull=True)

    def unscored(self) -> Self:
        return self.present().filter(score__isnull=True)

    def set_aside(self) -> Self:
        return self.present().filter(SET_ASIDE)

    def ranked(self) -> Self:
        return self.present().filter(score__isnull=False).order_by(*RANKING)


class Post(QueueItem):
    # As it came. Only its author alters the text, and every offset counts its code points.
    network = models.CharField(max_length=incoming.MAX_NETWORK_LENGTH)
    external_id = models.CharField(max_length=incoming.MAX_ID_LENGTH)
    text = models.TextField(blank=True)
    author = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    author_name = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    author_created_at = models.DateTimeField(null=True, blank=True)
    url = models.URLField(max_length=incoming.MAX_URL_LENGTH, blank=True)
    media = models.JSONField(default=list, blank=True)  # `incoming.Media` as objects
    sensitive = models.BooleanField(default=False)
    lat = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)
    repost_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField()
    undated = models.BooleanField(default=False)  # no time came with it: created_at is received_at
    edited_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    # How it reached the desk.
    source = models.CharField(max_length=incoming.MAX_NAME_LENGTH)
    live = models.BooleanField(default=False)  # false for an import
    received_at = models.DateTimeField()
    copy_key = models.BigIntegerField()  # the same for near-identical texts: see `storing`

    # Its place in the scoring queue: see `queue`.
    lane = models.PositiveSmallIntegerField(choices=Lane, null=True, blank=True)
    failure = models.TextField(blank=True)  # why the scorer could not judge it

    # Its one current judgement.
    score = models.FloatField(null=True, blank=True)
    lead = models.BooleanField(default=False)
    verdict = models.CharField(max_length=16, choices=VERDICTS, blank=True)
    category = models.CharField(max_length=16, choices=CATEGORIES, blank=True)
    attention = models.BinaryField(default=b"")  # a byte per code point, 255 at the peak; or empty
    phrases = models.JSONField(default=list, blank=True)  # [kind, start, end] each
    hypothesis = models.BooleanField(default=False)
    disagreement = models.FloatField(default=0)
    # [start, end] of each query word. Which queries matched is in `query_matches`.
    query_spans = models.JSONField(default=list, blank=True)
    model_name = models.CharField(max_length=100, blank=True)
    rules_revision = models.PositiveIntegerField(default=0)
    scored_at = models.DateTimeField(null=True, blank=True)

    # Where it happened and who is speaking. Left empty on a plainly ordinary post.
    places = models.JSONField(default=list, blank=True)  # `Place.to_json` each, best first
    area = models.BigIntegerField(default=0)  # the prefectures of its places, a bit each
    stance = models.CharField(max_length=16, choices=STANCES, blank=True)
    life_at_risk = models.BooleanField(default=False)
    denies = models.BooleanField(default=False)

    # As editors found it, or the post that it copies: see `incidents.verification`.
    verification = models.CharField(max_length=16, choices=VERIFICATIONS, blank=True)

    objects = PostQuerySet.as_manager()

    get_category_display = display_method("category", CATEGORIES)
    get_stance_display = display_method("stance", STANCES)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["network", "external_id"], name="post_stored_once")
        ]
        indexes = [
            # With the columns that lists filter on, so that skipping a post reads no row.
            models.Index(
                fields=[*RANKING, "received_at", "source", "area"],
                condition=Q(deleted_at__isnull=True, score__isnull=False),
                name="post_ranked",
            ),
            # For the filters that few posts pass: see `desk.query_planner`.
            models.Index(fields=["id", "category"], condition=Q(lead=True), name="post_lead_kinds"),
            models.Index(fields=["id"], condition=HAS_MEDIA, name="post_media"),
            models.Index(
                fields=["id", "area", "life_at_risk"], condition=MAY_BE_LOCAL, name="post_located"
            ),
            # Of an expression, or SQLite would sort a whole source for any query that names one.
            models.Index(Lower("source"), "id", name="post_source"),
            models.Index(Lower("author"), condition=Q(lead=True), name="post_lead_authors"),
            models.Index(fields=["received_at"], condition=Q(lead=True), name="post_leads"),
            models.Index(
                fields=["received_at"],
                condition=Q(score__isnull=True, lane__isnull=True),
                name="post_set_aside",
            ),
            models.Index(
                fields=["lane", "-id"], condition=Q(lane__isnull=False), name="post_waiting"
            ),
            models.Index(fields=["received_at"], name="post_received"),
            models.Index(fields=["copy_key"], name="post_copies"),
            models.Index(fields=["author"], name="post_author"),
        ]

    def __str__(self) -> str:
        return f"{self.network}:{self.external_id}"

    @property
    def found_places(self) -> list[Place]:
        return [Place.from_json(place) for place in self.places]


class SearchEntry(models.Model):
    """A post's folded text. The database keeps the search index in step with these rows."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="search_entry")
    terms = models.TextField()

    def __str__(self) -> str:
        return f"Search entry of post {self.post_id}"
