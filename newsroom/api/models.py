from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_NAME_LENGTH = 60


class Token(models.Model):
    """Lets a program act as its user. Only a digest of the secret is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True, blank=True)
    # Made on a page, whose answer with the secret is not yet known to have arrived.
    pending = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "name"], condition=models.Q(pending=False), name="token_named_once"
            )
        ]

    def __str__(self) -> str:
        return self.name
