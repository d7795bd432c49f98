"""Codes from an authenticator app, and recovery codes. django-allauth has the views."""

import secrets
from base64 import b32encode
from typing import Any

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.db import transaction

from newsroom.accounts.models import LoginPolicy, User, end_sessions
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.db.encrypted import Unreadable, decrypt, encrypt


class SecondFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        """Anyone could work out the codes of an empty secret, so an unreadable one is random."""
        return decrypt(encrypted_text) or b32encode(secrets.token_bytes(20)).decode()

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not is_second_factor_required(authenticator.user)


def has_second_factor(user: User) -> bool:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists()


def is_second_factor_required(user: User) -> bool:
    """Someone without a password logs in through the provider, which has its own rules."""
    required = LoginPolicy.objects.filter(requires_second_factor=True)
    return user.has_usable_password() and required.exists()


def lacks_second_factor(user: User) -> bool:
    return is_second_factor_required(user) and not has_second_factor(user)


@transaction.atomic
def remove_second_factor(user: User) -> None:
    """For someone who has lost it. Their logins end, since one may be on the lost device."""
    if Authenticator.objects.filter(user=user).delete()[0]:
        record(AuditAction.SECOND_FACTOR_REMOVED, user)
        end_sessions(user)


def users_with_unreadable_second_factor() -> list[User]:
    apps = Authenticator.objects.filter(type=Authenticator.Type.TOTP).select_related("user")
    return [app.user for app in apps if isinstance(decrypt(app.data["secret"]), Unreadable)]


def audit_added(user: User, authenticator: Authenticator, **unused: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        record(AuditAction.SECOND_FACTOR_ADDED, user)


def audit_removed(user: User, authenticator: Authenticator, **unused: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        record(AuditAction.SECOND_FACTOR_REMOVED, user)
