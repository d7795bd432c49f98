"""External ids besides those of posts: aliases, counted reposts and tombstones."""

from django.db import models

from newsroom.posts.incoming import MAX_ID_LENGTH, MAX_NETWORK_LENGTH
from newsroom.posts.models.post import HAS_PARTS, LAST_PART, Post


class ExternalId(models.Model):
    network = models.CharField(max_length=MAX_NETWORK_LENGTH)
    external_id = models.CharField(max_length=MAX_ID_LENGTH)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["network", "external_id"], name="%(class)s_once")
        ]

    def __str__(self) -> str:
        return f"{self.network}:{self.external_id}"


class Alias(ExternalId):
    """Another id of a post: that of an edit on X, or its id on one server of the fediverse."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="aliases")

    class Meta(ExternalId.Meta):
        indexes = [models.Index(LAST_PART, condition=HAS_PARTS, name="alias_last_part")]


class CountedRepost(ExternalId):
    post = models.ForeignKey(Post, models.CASCADE, related_name="counted_reposts")


class Tombstone(ExternalId):
    """The deletion of a post that is not stored, in case the post arrives after it."""

    expires_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta(ExternalId.Meta):
        indexes = [models.Index(LAST_PART, condition=HAS_PARTS, name="tombstone_last_part")]


class FormerId(models.Model):
    """Marks a post whose id an earlier version chose. Its file would now give it another."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    text_key = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"Former id of post {self.post_id}"
