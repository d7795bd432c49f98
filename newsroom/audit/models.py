"""The entries of the audit log."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class AuditAction(models.TextChoices):
    USER_ADDED = "user_added", _("User added")
    USER_RENAMED = "user_renamed", _("User renamed")
    USER_DELETED = "user_deleted", _("User deleted")
    ROLE_CHANGED = "role_changed", _("Role changed")
    DEACTIVATED = "deactivated", _("User deactivated")
    REACTIVATED = "reactivated", _("User reactivated")
    PASSWORD_SET = "password_set", _("Password set")
    SECOND_FACTOR_ADDED = "second_factor_added", _("Second factor added")
    SECOND_FACTOR_REMOVED = "second_factor_removed", _("Second factor removed")
    LOGIN_POLICY_CHANGED = "login_policy_changed", _("Login policy changed")
    TOKEN_MADE = "token_made", _("Token made")
    TOKEN_REVOKED = "token_revoked", _("Token revoked")
    PROMOTED = "promoted", _("Model promoted")
    ROLLED_BACK = "rolled_back", _("Model rolled back")
    THRESHOLD_SET = "threshold_set", _("Threshold changed")
    MODEL_DELETED = "model_deleted", _("Model deleted")
    SCHEDULE_CHANGED = "schedule_changed", _("Schedule changed")
    POST_ERASED = "post_erased", _("Post erased")
    EXPORTED = "exported", _("Export started")
    IMPORT_UNDONE = "import_undone", _("Import undone")
    BACKED_UP = "backed_up", _("Backup taken")
    RESTORED = "restored", _("Backup restored")


class AuditChannel(models.TextChoices):
    PAGE = "page", _("Web page")
    API = "api", _("API")
    SERVER = "server", _("Command or schedule")


class Entry(models.Model):
    """Users are named in plain text, so that an entry outlives them."""

    created_at = models.DateTimeField(_("time"), default=timezone.now)
    action = models.CharField(_("action"), max_length=32, choices=AuditAction)
    subject = models.TextField(_("subject"))
    actor = models.CharField(_("done by"), max_length=150, blank=True)
    channel = models.CharField(_("done through"), max_length=8, choices=AuditChannel)
    address = models.GenericIPAddressField(_("IP address"), null=True, blank=True)

    class Meta:
        verbose_name, verbose_name_plural = _("audit log entry"), _("audit log entries")

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.subject}"
