"""Audit entries and clean-up after a user is saved, by the admin site, a command or the shell."""

from typing import TYPE_CHECKING

from axes.models import AccessAttempt
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone, translation

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction

if TYPE_CHECKING:
    from newsroom.accounts.models import User

AUDITED_FIELDS = frozenset({"username", "role", "is_active", "password"})


@translation.override(None)  # the audit log is not translated
def on_user_saved(before: "User | None", user: "User", *, password_given: bool) -> None:
    if not before:
        record(AuditAction.USER_ADDED, f"{user}: {user.get_role_display()}")
        return
    if user.username != before.username:
        record(AuditAction.USER_RENAMED, f"{before} → {user}")
    if user.role != before.role:
        roles = f"{before.get_role_display()} → {user.get_role_display()}"
        record(AuditAction.ROLE_CHANGED, f"{user}: {roles}")
    if user.is_active and not before.is_active:
        record(AuditAction.REACTIVATED, user)
    if before.is_active and not user.is_active:
        record(AuditAction.DEACTIVATED, user)
        _end_sessions(user)
    # A new hash does not mean a new password: Django rehashes at login if its hasher changed.
    if password_given or (before.has_usable_password() and not user.has_usable_password()):
        record(AuditAction.PASSWORD_SET, user)
        AccessAttempt.objects.filter(username=user.username).delete()


def _end_sessions(user: "User") -> None:
    """Django only ignores an inactive user's sessions, so reactivation would revive them."""
    live = Session.objects.filter(expire_date__gt=timezone.now())
    for session in [s for s in live if s.get_decoded().get(SESSION_KEY) == str(user.pk)]:
        session.delete()
