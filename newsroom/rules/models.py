"""Phrases, queries, mutes and watched accounts, their history, and the rules' revision."""

from collections.abc import Collection
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.text.normalise import searchable
from classifier.text.query import QuerySyntaxError, check_operators, parse
from newsroom.db.prepared import prepared
from newsroom.jobs.models import QueueItem
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.posts.counting import recounting
from newsroom.posts.erasing import posts_erased
from newsroom.posts.incoming import MAX_NAME_LENGTH, MAX_NETWORK_LENGTH
from newsroom.posts.models import Annotation, Counted, HourlyCount, Post
from newsroom.rules.handles import read_handle
from newsroom.rules.phrase_text import split_phrases
from newsroom.web.starter_names import shown_name

AnyRule = TypeVar("AnyRule", bound="Rule")
INCIDENT_WORD = "incident"
LISTS = PHRASE_KINDS | {INCIDENT_WORD: _("Incident word")}
MAX_LENGTH = 200


class Revision(models.Model):
    """One row, whose number rises with every edit. Workers reload the rules when it has."""

    number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.number}"


def current_revision() -> int:
    return next((number for (number,) in _revisions()), 0)


@prepared
def _revisions() -> models.QuerySet[Any]:
    return Revision.objects.values_list("number")


def raise_revision() -> None:
    if not Revision.objects.update(number=F("number") + 1):
        Revision.objects.create(pk=1, number=1)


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


class FoldedTextField(models.TextField):
    """The row's `text` as it is matched. Filled on every write, `bulk_create` included."""

    def pre_save(self, model_instance: "Phrase", add: bool) -> str:  # type: ignore[override]
        model_instance.folded = searchable(model_instance.text).text
        return model_instance.folded


class Phrase(Rule):
    """An entry in one of the three phrase lists, or an incident word."""

    kind = models.CharField(_("list"), max_length=16, choices=LISTS)
    text = models.CharField(_("text"), max_length=MAX_LENGTH)
    folded = FoldedTextField(editable=False, blank=True)
    # A title that is an ordinary word otherwise needs a sign that the work is meant.
    always = models.BooleanField(_("count this title always"), default=False)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["folded", "kind"],
                name="phrase_listed_once",
                violation_error_message=_("This list has that phrase already."),
            )
        ]
        indexes = [
            models.Index(
                fields=["expires_at"], condition=Q(expires_at__isnull=False), name="phrase_expiring"
            )
        ]
        verbose_name = _("phrase")
        verbose_name_plural = _("phrases")

    def __str__(self) -> str:
        return self.text

    def clean(self) -> None:
        if not self.text:
            return  # the field reports that itself
        if "\0" in self.text or len(self.text.splitlines()) > 1:
            raise ValidationError(_("A phrase is one line of text."))
        bare, *others = split_phrases(self.text)
        if others:
            raise ValidationError(_("This is several phrases. Add each by itself."))
        self.text, self.folded = bare, searchable(bare).text
        if not self.folded:
            raise ValidationError(_("Links and @names are not read, so this would never match."))
        if len(self.folded) == 1 and self.kind != INCIDENT_WORD:
            raise ValidationError(_("A phrase needs at least two characters."))
        if len(self.folded) > MAX_LENGTH:
            raise ValidationError(_("A phrase has at most %d characters.") % MAX_LENGTH)


def phrases_containing(text: str) -> models.QuerySet[Phrase]:
    return Phrase.objects.filter(folded__contains=searchable(text[:MAX_LENGTH]).text)


class DeclinedPhrase(models.Model):
    """A phrase that a team lead removed or turned down. Only a person can add it again."""

    folded = models.TextField(unique=True)

    def __str__(self) -> str:
        return self.folded


def validate_query(source: str) -> None:
    try:
        parse(source)
        check_operators(source)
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
        return shown_name(self.name)

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        """A stored text stays valid, although `check_operators` might refuse it as a new one."""
        is_stored = self.pk and Query.objects.filter(pk=self.pk, source=self.source).exists()
        super().clean_fields({*(exclude or ()), "source"} if is_stored else exclude)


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


class Mute(models.Model):
    """An author whose posts are stored and judged, but not shown. Workers never read these."""

    author = models.CharField(_("author"), max_length=MAX_NAME_LENGTH)
    network = models.CharField(_("network"), max_length=MAX_NETWORK_LENGTH, blank=True)  # or all
    note = models.CharField(_("note"), max_length=200, blank=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("author"),
                "network",
                name="author_muted_once",
                violation_error_message=_("This author is muted already."),
            )
        ]
        verbose_name = _("muted author")
        verbose_name_plural = _("muted authors")

    def __str__(self) -> str:
        return f"@{self.author} ({self.network})" if self.network else f"@{self.author}"

    def clean(self) -> None:
        written, self.author = self.author, self.author.strip().lstrip("@＠")
        if written and not self.author:
            raise ValidationError(_("Give the author's handle."))
        if self.author.startswith(("http://", "https://")):
            raise ValidationError(_("Give the handle as a card shows it, not a link."))


class Mark(models.TextChoices):
    OFFICIAL = "official", _("Official")
    OUTLET = "outlet", _("News outlet")
    LOCAL = "local", _("Trusted local")


class WatchedAccount(models.Model):
    """An account that a team lead vouches for. Anyone can take a display name, but not a handle."""

    author = models.CharField(_("handle"), max_length=MAX_NAME_LENGTH)
    network = models.CharField(_("network"), max_length=MAX_NETWORK_LENGTH, blank=True)  # or all
    mark = models.CharField(_("mark"), max_length=16, choices=Mark)
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("author"),
                "network",
                name="account_watched_once",
                violation_error_message=_("This account is watched already."),
            )
        ]
        verbose_name = _("watched account")
        verbose_name_plural = _("watched accounts")

    def __str__(self) -> str:
        return f"@{self.author} ({self.network})" if self.network else f"@{self.author}"

    def clean(self) -> None:
        if self.author:  # or the field reports that itself
            self.author, self.network = read_handle(self.author, self.network)


class RuleKind(models.TextChoices):
    """Each value is the name of a model."""

    QUERY = "query", _("Queries")
    PHRASE = "phrase", _("Phrases")
    MUTE = "mute", _("Muted authors")
    ACCOUNT = "watchedaccount", _("Watched accounts")


class ChangeAction(models.TextChoices):
    ADDED = "added", _("Added")
    CHANGED = "changed", _("Changed")
    REMOVED = "removed", _("Removed")
    EXPIRED = "expired", _("Expired")


class Change(QueueItem):
    """One act on the rules, such as editing a query or importing a thousand phrases."""

    # Empty for an expiry or a command.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="rule_changes"
    )
    created_at = models.DateTimeField(default=timezone.now)
    subject = models.CharField(max_length=16, choices=RuleKind)
    action = models.CharField(max_length=16, choices=ChangeAction)
    edits = models.JSONField()  # [before, after] for each rule: its fields, or null
    sample = models.JSONField()  # the first few edits, so that the history need not load them all
    count = models.PositiveIntegerField()
    removed_matches = models.JSONField(default=dict)  # the post ids of each query that it removed
    reverts = models.OneToOneField("self", models.PROTECT, null=True, related_name="reverted_by")

    # How far it has been applied to recent posts, going from the newest down: see `rescoring`.
    pending = models.BooleanField(default=True)
    reached_post = models.BigIntegerField(null=True)
    requeued = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(pending=True), name="change_pending")]

    def __str__(self) -> str:
        return f"Change {self.pk}: {self.action} {self.subject}"
