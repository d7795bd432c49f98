"""Muted authors."""

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from newsroom.posts.incoming import MAX_NAME_LENGTH, MAX_NETWORK_LENGTH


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
