"""What editors have established about a post, and whom they have contacted."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from newsroom.incidents.models.log import MAX_NOTE_LENGTH
from newsroom.posts.choices import (
    VERIFICATIONS,
)
from newsroom.posts.models import Post


class Permission(models.TextChoices):
    NOT_ASKED = "", _("Not asked")
    ASKED = "asked", _("Asked")
    GRANTED = "granted", _("Granted, with credit")
    REFUSED = "refused", _("Refused")


class Findings(models.Model):
    """What editors have established about a post, and who last changed it."""

    state = models.CharField(_("verification"), max_length=16, choices=VERIFICATIONS, blank=True)
    note = models.TextField(_("how it was checked"), max_length=MAX_NOTE_LENGTH, blank=True)
    permission = models.CharField(_("pictures"), max_length=16, choices=Permission, blank=True)
    credit = models.CharField(_("credit"), max_length=200, blank=True)
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        abstract = True

    def findings(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("state", "note", "permission", "credit")}


class Verification(Findings):
    """A post's current findings. `Post.verification` is what follows from them."""

    post = models.OneToOneField(Post, models.CASCADE, related_name="checked")
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Post {self.post_id}: {self.get_state_display()}"


class VerificationChange(Findings):
    """A line in a post's history: its findings as one save left them."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="verification_changes")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        credit = f" ({self.credit})" if self.credit else ""
        pictures = f"{gettext('Pictures')}: {self.get_permission_display()}{credit}"
        return " · ".join(
            filter(None, [self.get_state_display(), pictures, *self.note.split("\n")])
        )


class Contact(models.Model):
    """An editor has written to the author of a post."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="contacts")
    # It outlives the post.
    author_hash = models.BigIntegerField(db_column="voice", null=True, blank=True, db_index=True)
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Editor {self.editor_id} about post {self.post_id}"
