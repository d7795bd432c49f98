from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from classifier.labels import Importance
from classifier.signals.places.place import Place
from newsroom.jobs.models import QueueItem
from newsroom.posts import incoming
from newsroom.posts.choices import (
    CATEGORIES,
    DAMAGES,
    HARMS,
    IMPORTANCES,
    STANCES,
    VERDICTS,
    VERIFICATIONS,
    damage_tags,
    display_method,
    importances_from,
)

NEW_ACCOUNT_AGE = timedelta(days=30)
BY_PRIORITY = ("-rank", "-id")
BY_SCORE = ("-life_at_risk", "-lead", "-score", "-id")
# The conditions of partial indexes. A query has to repeat one for its index to be used.
HAS_MEDIA = ~Q(media=[])
GRADED = Q(importance__gt="")
MAY_BE_LOCAL = Q(area__gt=0) | Q(life_at_risk=True)
HAS_HANDLE = Q(author_handle__gt="")
SET_ASIDE = Q(score__isnull=True, lane__isnull=True) & ~Q(failure="")
# What follows an id's last slash: see `posts.identity`. With parameters, SQLite would not index it.
LAST_PART = models.Func(
    "external_id",
    template="substr(%(expressions)s,"
    " length(rtrim(%(expressions)s, replace(%(expressions)s, '/', ''))) + 1)",
    output_field=models.TextField(),
)
HAS_PARTS = ~Q(external_id=LAST_PART)


def flagged(*values: bool) -> Q:
    """`lead` among these values, written so that the index by score can seek a range of scores."""
    # SQLite needs every value of its first columns named, and uses no index for a bare `lead`.
    return Q(life_at_risk__in=[False, True], lead__in=values)


class Lane(models.IntegerChoices):
    """Where a post waits to be judged. Workers empty the lower numbers first."""

    PLEA = 0  # live, and may say that someone is in danger or hurt
    PROMISING = 1  # live, with an incident word or a query's match
    LIVE = 2
    IMPORT = 3
    RESCORE = 4


class PostQuerySet(models.QuerySet["Post"]):
    def present(self) -> Self:
        """Not deleted by their authors."""
        return self.filter(deleted_at__isnull=True)

    def unscored(self) -> Self:
        return self.present().filter(score__isnull=True)

    def set_aside(self) -> Self:
        return self.present().filter(SET_ASIDE)

    def ranked(self) -> Self:
        return self.present().filter(score__isnull=False).order_by(*BY_PRIORITY)


class Post(QueueItem):
    # As it came. Only its author alters the text, and every offset counts its code points.
    network = models.CharField(max_length=incoming.MAX_NETWORK_LENGTH)
    external_id = models.CharField(max_length=incoming.MAX_ID_LENGTH)
    text = models.TextField(blank=True)
    author = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    # Where `author` is an id that nobody reads, as on Bluesky, the handle that goes with it.
    author_handle = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    author_name = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    author_created_at = models.DateTimeField(null=True, blank=True)
    author_location = models.CharField(max_length=incoming.MAX_NAME_LENGTH, blank=True)
    url = models.URLField(max_length=incoming.MAX_URL_LENGTH, blank=True)
    # The id or alias of the post that it answers or quotes, which may not be stored.
    reply_to = models.CharField(max_length=incoming.MAX_ID_LENGTH, blank=True)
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

    # How newsworthy it is. Editors' corrections override the model: see `priority`.
    importance = models.CharField(max_length=16, choices=IMPORTANCES, blank=True)
    harm = models.CharField(max_length=16, choices=HARMS, blank=True)
    damage = models.IntegerField(default=0)  # a bit for each tag
    subject = models.CharField(max_length=16, blank=True)  # finer than the category
    priority = models.FloatField(default=0)  # the order among posts of one age
    rank = models.FloatField(default=0)  # the order among all posts
    uncorrected = models.JSONField(null=True, blank=True)  # the model's values, while overridden
    corrected_at = models.DateTimeField(null=True, blank=True)  # or a correction was undone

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
    get_importance_display = display_method("importance", IMPORTANCES)
    get_harm_display = display_method("harm", HARMS)
    get_stance_display = display_method("stance", STANCES)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["network", "external_id"], name="post_stored_once")
        ]
        indexes = [
            # With the columns that lists filter on, so that skipping a post reads no row.
            models.Index(
                fields=[*BY_PRIORITY, "received_at", "source", "area", "lead", "life_at_risk"],
                condition=Q(deleted_at__isnull=True, score__isnull=False),
                name="post_by_priority",
            ),
            models.Index(
                fields=[*BY_SCORE, "received_at", "source", "area"],
                condition=Q(deleted_at__isnull=True, score__isnull=False),
                name="post_ranked",
            ),
            # For the filters that few posts pass: see `desk.query_planner`.
            models.Index(fields=["id", "category"], condition=Q(lead=True), name="post_lead_kinds"),
            models.Index(
                fields=["id", "importance", "harm", "damage"], condition=GRADED, name="post_graded"
            ),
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
            models.Index(fields=["author", "created_at"], name="post_author"),
            models.Index(fields=["author_handle", "id"], condition=HAS_HANDLE, name="post_handle"),
            models.Index(LAST_PART, condition=HAS_PARTS, name="post_last_part"),
        ]

    def __str__(self) -> str:
        return f"{self.network}:{self.external_id}"

    @property
    def handle(self) -> str:
        """The author as pages show them."""
        return self.author_handle or self.author

    @property
    def found_places(self) -> list[Place]:
        return [Place.from_json(place) for place in self.places]

    @property
    def has_new_account(self) -> bool:
        opened = self.author_created_at
        return opened is not None and self.created_at - opened < NEW_ACCOUNT_AGE

    @property
    def is_news(self) -> bool:
        return self.importance in importances_from(Importance.NEWS)

    @property
    def damage_tags(self) -> list[str]:
        return damage_tags(self.damage)

    @property
    def damage_names(self) -> list[str]:
        return [str(DAMAGES[tag]) for tag in self.damage_tags]


class SearchEntry(models.Model):
    """A post's folded text. The database keeps the search index in step with these rows."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="search_entry")
    terms = models.TextField()

    def __str__(self) -> str:
        return f"Search entry of post {self.post_id}"
