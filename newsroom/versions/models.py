import json
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.web.starter_names import shown_name

MAX_NAME_LENGTH = 100


class Version(models.Model):
    """A model folder, kept in the database so that workers need no shared disk."""

    class Origin(models.TextChoices):
        STARTER = "starter", _("Shipped with Hinomi")
        TRAINED = "trained", _("Trained on this desk")
        ADDED = "added", _("Added from a folder")

    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, unique=True)
    origin = models.CharField(_("origin"), max_length=16, choices=Origin)
    created_at = models.DateTimeField(_("made"), default=timezone.now)
    card = models.TextField()  # the file as it was
    digest = models.CharField(max_length=64)  # of the card, which holds that of the weights
    threshold = models.FloatField(_("threshold"))  # the card's
    size = models.PositiveBigIntegerField()  # of the weights
    # The ids of the posts whose verdicts it has learnt, or any model that it came from.
    learnt = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name, verbose_name_plural = _("model version"), _("model versions")

    def __str__(self) -> str:
        return shown_name(self.name)

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A version never changes; store a new one instead.")
        super().save(**options)

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        record(AuditAction.MODEL_DELETED, self.name)
        return super().delete(*args, **options)

    @property
    def provenance(self) -> dict[str, Any]:
        return json.loads(self.card).get("provenance", {})

    @property
    def was_rolled_back(self) -> bool:
        """And has not been promoted again since."""
        return bool(self.activations.values_list("rolled_back", flat=True).order_by("id").last())


class Piece(models.Model):
    """A chunk of a version's weights, in the order of the ids."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece of version {self.version_id}"


class Activation(models.Model):
    """The latest row names the active model. With no row, this release's starter is active."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="activations")
    threshold = models.FloatField()
    # What rolling back returns to.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    rolled_back = models.BooleanField(default=False)
    user = models.ForeignKey(  # nobody, for the schedule or a command
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Version {self.version_id} at {self.threshold}"
