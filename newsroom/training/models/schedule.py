from datetime import datetime, timedelta

from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from newsroom.versions.models import Activation


class Schedule(models.Model):
    """One row, or none while nobody has set it."""

    class Every(models.IntegerChoices):
        NEVER = 0, _("Never")
        DAY = 1, _("Every day")
        WEEK = 7, _("Every week")

    every = models.PositiveSmallIntegerField(_("retrain"), choices=Every, default=Every.NEVER)
    hour = models.PositiveSmallIntegerField(
        _("at the hour"),
        default=4,
        validators=[MaxValueValidator(23)],
        help_text=_("In the desk's time zone. A turn with no new verdict is skipped."),
    )
    promotes = models.BooleanField(
        _("promote a model that is no worse"),
        default=True,
        help_text=_("Otherwise every candidate waits for an admin."),
    )
    due_at = models.DateTimeField(_("next turn"), null=True, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("schedule")

    def __str__(self) -> str:
        return gettext("Retraining schedule")

    def first_turn(self) -> datetime | None:
        now = timezone.localtime()
        today = now.replace(hour=self.hour, minute=0, second=0, microsecond=0)
        return today + timedelta(days=today <= now) if self.every else None

    def turn_after(self, due: datetime) -> datetime:
        """Turns that were missed while the desk was off are not made up for."""
        period = timedelta(days=self.every)
        return timezone.localtime(due) + period * ((timezone.now() - due) // period + 1)


class Threshold(Activation):
    """Gives the threshold's page its line in the admin."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("threshold")
