"""Listed and declined phrases."""

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from classifier.text.normalise import searchable
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.rules.models.rule import Rule

INCIDENT_WORD = "incident"
LISTS = PHRASE_KINDS | {INCIDENT_WORD: _("Incident word")}
MAX_LENGTH = 200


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
        self.folded = searchable(self.text).text
        if not self.text:
            return  # the field reports that itself
        if "\0" in self.text or len(self.text.splitlines()) > 1:
            raise ValidationError(_("A phrase is one line of text."))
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
