from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from classifier.text.query import QuerySyntaxError, parse
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.posts.models import Post

INCIDENT_WORD = "incident"


class Revision(models.Model):
    """One row, whose number rises with every edit. Workers reload the rules when it has."""

    number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.number}"


def current_revision() -> int:
    return Revision.objects.values_list("number", flat=True).first() or 0


def raise_revision() -> None:
    if not Revision.objects.update(number=F("number") + 1):
        Revision.objects.create(pk=1, number=1)


AnyRule = TypeVar("AnyRule", bound="Rule")


class RuleQuerySet(models.QuerySet[AnyRule]):
    @transaction.atomic
    def bulk_create(self, *args: Any, **options: Any) -> Any:
        raise_revision()
        return super().bulk_create(*args, **options)

    @transaction.atomic
    def update(self, **fields: Any) -> int:
        raise_revision()
        return super().update(**fields)

    @transaction.atomic
    def delete(self) -> tuple[int, dict[str, int]]:
        raise_revision()
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]


class Rule(models.Model):
    """However a rule is written, singly or in bulk, the revision rises in the same transaction."""

    created_at = models.DateTimeField(auto_now_add=True)

    objects = RuleQuerySet.as_manager()

    class Meta:
        abstract = True

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        raise_revision()
        super().save(*args, **options)

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        raise_revision()
        return super().delete(*args, **options)


def validate_query(source: str) -> None:
    try:
        parse(source)
    except QuerySyntaxError as error:
        raise ValidationError(str(error)) from error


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


class Phrase(Rule):
    """An entry in one of the three phrase lists, or an incident word."""

    kind = models.CharField(
        _("kind"), max_length=16, choices=PHRASE_KINDS | {INCIDENT_WORD: _("Incident word")}
    )
    text = models.CharField(_("text"), max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "text"], name="phrase_listed_once")]
        verbose_name = _("phrase")
        verbose_name_plural = _("phrases")

    def __str__(self) -> str:
        return self.text


class QueryMatch(models.Model):
    """Part of a post's current judgement, kept as rows so that a query's posts can be listed."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="matches", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="query_matches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "post"], name="query_matched_once")]

    def __str__(self) -> str:
        return f"Query {self.query_id} matches post {self.post_id}"
