"""What follows when a user is saved, whether from the admin, a command or the shell."""

from typing import TYPE_CHECKING

from axes.models import AccessAttempt
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone, translation

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction

if TYPE_CHECKING:
    from newsroom.accounts.models import User

WATCHED = frozenset({"username", "role", "is_active", "password"})


@translation.override(None)  # the log is one text for all its readers
def follow_up(before: "User | None", user: "User", *, password_given: bool) -> None:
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
    # The hash alone does not tell: Django renews it at a login when its hasher has changed.
    if password_given or (before.has_usable_password() and not user.has_usable_password()):
        record(AuditAction.PASSWORD_SET, user)
        AccessAttempt.objects.filter(username=user.username).delete()


def _end_sessions(user: "User") -> None:
    """Django only ignores them, so a lost laptop would get in again on reactivation."""
    live = Session.objects.filter(expire_date__gt=timezone.now())
    for session in [s for s in live if s.get_decoded().get(SESSION_KEY) == str(user.pk)]:
        session.delete()
