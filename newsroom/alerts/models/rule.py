from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from newsroom.alerts.models.destination import Destination
from newsroom.posts.choices import CATEGORIES
from newsroom.rules.models.query import validate_query

MAX_RULES = 100


class Reach(models.TextChoices):
    OURS = "ours", _("Our prefectures")
    CHOSEN = "chosen", _("These prefectures")
    ANYWHERE = "anywhere", _("Anywhere")


class AlertRule(models.Model):
    """Which incidents are worth an alert, and where it goes. `conditions` gives it its meaning."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    enabled = models.BooleanField(_("enabled"), default=True)
    categories = models.JSONField(default=list, blank=True)  # none means all
    reach = models.CharField(_("area"), max_length=16, choices=Reach, default=Reach.OURS)
    prefectures = models.JSONField(default=list, blank=True)  # for `Reach.CHOSEN`
    unplaced = models.BooleanField(_("also when the place is unknown"), default=False)
    query = models.TextField(_("query"), blank=True, validators=[validate_query])
    min_score = models.PositiveSmallIntegerField(
        _("lowest score"), default=0, validators=[MaxValueValidator(100)]
    )
    min_witnesses = models.PositiveSmallIntegerField(
        _("fewest witnesses"), default=2, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    any_life_at_risk = models.BooleanField(
        _("a life at risk alerts whatever its score and witnesses"), default=True
    )
    destinations = models.ManyToManyField(Destination, "rules", verbose_name=_("send to"))

    class Meta:
        ordering = ["id"]
        verbose_name = _("alert rule")

    def __str__(self) -> str:
        return self.name

    @property
    def category_names(self) -> list[str]:
        return [str(CATEGORIES[category]) for category in self.categories]
