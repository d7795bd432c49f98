from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.jobs.models import Leased

MAX_DESTINATIONS = 20


class DestinationKind(models.TextChoices):
    BROWSER = "browser", _("Browser")
    SLACK = "slack", "Slack"
    TEAMS = "teams", "Teams"
    EMAIL = "email", _("E-mail")
    WEBHOOK = "webhook", _("Webhook")


def languages() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)


class Destination(Leased):
    """Where alerts go. Never register it with the admin, or serialise it: its address is a secret.

    A migration makes the one of kind `BROWSER`, which stands for every open page.
    """

    kind = models.CharField(max_length=16, choices=DestinationKind)
    name = models.CharField(_("name"), max_length=100, unique=True)
    address = models.CharField(_("address"), max_length=2_000)
    language = models.CharField(_("language"), max_length=8, choices=languages, default="ja")
    origin = models.CharField(_("this desk’s address"), max_length=200, blank=True)
    hears_outages = models.BooleanField(
        _("also say when a source or worker goes quiet"), default=True
    )
    # The pause after the last attempt, which is longer if the service asked for that.
    busy_since = models.DateTimeField(default=timezone.now)
    busy_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"], condition=Q(kind="browser"), name="one_browser"
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display() if self.is_browser else self.name

    @property
    def is_browser(self) -> bool:
        return self.kind == DestinationKind.BROWSER
