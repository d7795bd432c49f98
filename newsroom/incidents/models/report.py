"""Which posts are in an incident, and what the grouping keeps to decide that."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from newsroom.incidents.choices import STANDINGS
from newsroom.incidents.models.incident import Incident
from newsroom.posts.choices import (
    display_method,
)
from newsroom.posts.models import Post

# Reports of damage or harm. A query has to repeat this for its index to be used.
STRUCK = Q(damage__gt=0) | Q(harm__gt="")


class Report(models.Model):
    """A post's membership of an incident, with the columns that the tally needs."""

    post = models.OneToOneField(Post, models.CASCADE, related_name="report")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="reports", db_index=False)
    fixed = models.BooleanField(default=False)  # an editor put it here
    claim = models.CharField(max_length=16, choices=STANDINGS)  # what it would be if it were alone
    standing = models.CharField(max_length=16, choices=STANDINGS)  # and what it is among the rest
    at = models.FloatField()  # when it was posted, in seconds since 1970
    # Its own post's id, unless it is a copy.
    original_post_id = models.BigIntegerField(db_column="family", db_index=True)
    author_hash = models.BigIntegerField(db_column="voice", null=True, blank=True)
    category = models.CharField(max_length=16)  # the editors', or else the model's
    placement_hash = models.BigIntegerField(db_column="gist")  # of its text, category and places
    score = models.FloatField()  # 1 once editors call it a lead, and 0 if it is not for us
    pictures = models.BooleanField()
    importance = models.CharField(max_length=16, blank=True)  # this and the next two as on the post
    harm = models.CharField(max_length=16, blank=True)
    damage = models.IntegerField(default=0)
    corrected = models.BooleanField(default=False)  # an editor gave its grade or harm
    life_at_risk = models.BooleanField()
    merit = models.FloatField(default=0)  # the highest is its incident's quotation
    live = models.BooleanField()  # it may raise an alert

    # The post's own first place.
    prefecture = models.CharField(max_length=8, blank=True)
    municipality = models.CharField(max_length=200, blank=True)
    lat = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)

    get_standing_display = display_method("standing", STANDINGS)

    class Meta:
        indexes = [
            models.Index(fields=["incident", "at"], name="report_timeline"),
            models.Index(fields=["incident", "-merit", "at", "post"], name="report_best"),
            models.Index(fields=["incident", "-score"], name="report_strongest"),
            models.Index(fields=["category", "at"], condition=STRUCK, name="report_struck"),
            models.Index(fields=["author_hash", "at"], name="report_by_author"),
        ]

    def __str__(self) -> str:
        return f"Post {self.post_id} in incident {self.incident_id}"


class MergeSuggestion(models.Model):
    """Two incidents that may be one, where the grouping was not sure enough to merge them."""

    older = models.ForeignKey(Incident, models.CASCADE, related_name="+", db_index=False)
    newer = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    chance = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["older", "newer"], name="suggested_once")]

    def __str__(self) -> str:
        return f"Incidents {self.older_id} and {self.newer_id}"


class Offer(models.Model):
    """Footage with too few words to be grouped, which may show an incident."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="offers", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    # The post's or its author's place that is near the incident. Empty if only the time is.
    place = models.CharField(max_length=200, blank=True)
    from_profile = models.BooleanField(default=False)
    declined = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["incident", "post"], name="offered_once")]

    def __str__(self) -> str:
        return f"Post {self.post_id} offered on incident {self.incident_id}"


class PlaceHint(models.Model):
    """Weak evidence of where the author of a post is. It never sets an incident's place."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="place_hints")
    # Their earlier post that names the place. Without one, their profile does.
    source = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="+")
    spot = models.JSONField()  # a `Spot`

    def __str__(self) -> str:
        return str(self.spot[0])


class FollowedWitness(models.Model):
    """Until `until`, all that the author of `post` writes joins that post's incident."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    author_hash = models.BigIntegerField(unique=True)
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"The author of post {self.post_id}"


class Fingerprint(models.Model):
    """One hash of a post's text, used to look up the original of a copy."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    value = models.BigIntegerField()
    at = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["value", "at", "post"], name="fingerprint_found")]

    def __str__(self) -> str:
        return f"{self.value:x}"


class Lookalike(models.Model):
    """A plea in the words of an earlier one, but from another address: see `originals`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="lookalike")
    first_post_id = models.BigIntegerField(db_index=True)  # the first in those words
    in_flood = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Post {self.post_id}, worded like post {self.first_post_id}"
