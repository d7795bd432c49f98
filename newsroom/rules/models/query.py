"""Keyword queries, and the posts that match them."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.text.query import QuerySyntaxError, parse
from newsroom.posts.counting import recounting
from newsroom.posts.erasing import posts_erased
from newsroom.posts.models import Annotation, Counted, HourlyCount, Post
from newsroom.rules.models.rule import Rule


def validate_query(source: str) -> None:
    try:
        parse(source)
    except QuerySyntaxError as error:
        raise ValidationError(explain(error)) from error


class Query(Rule):
    """A keyword query. A post that matches one is always judged in full."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    source = models.TextField(_("query"), validators=[validate_query])
    enabled = models.BooleanField(_("enabled"), default=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("query")
        verbose_name_plural = _("queries")

    def __str__(self) -> str:
        return self.name


class QueryMatch(models.Model):
    """Part of a post's current judgement, kept as rows so that a query's posts can be listed."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="matches", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="query_matches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "post"], name="query_matched_once")]

    def __str__(self) -> str:
        return f"Query {self.query_id} matches post {self.post_id}"


@receiver(posts_erased)
def forget_matches(post_ids: list[int], **_: Any) -> None:
    QueryMatch.objects.filter(post_id__in=post_ids).delete()


@receiver(pre_delete, sender=Query)
def uncount_matches(instance: Query, **_: Any) -> None:
    """A verdict on a post that only this query caught now counts under no query."""
    reviewed = instance.matches.filter(post__in=Annotation.objects.values("post"))
    with recounting(list(reviewed.values_list("post", flat=True))):
        reviewed.delete()
    by_query = (Counted.MATCHED, Counted.QUERY_LEADS, Counted.QUERY_NOISE)
    HourlyCount.objects.filter(kind__in=by_query, key=str(instance.pk)).delete()


def explain(error: QuerySyntaxError) -> str:
    """In the reader's language, which the classifier knows nothing of."""
    fault = gettext(error.message).format(**error.details)
    return gettext("{fault} (at character {number})").format(fault=fault, number=error.position + 1)
