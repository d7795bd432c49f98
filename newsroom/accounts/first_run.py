"""There is no default password: a desk without an admin prints a link that creates one."""

import hashlib
import secrets

from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.urls import reverse

from newsroom.accounts.models import Role, SetupLink, User


def has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def issue_setup_path() -> str | None:
    """The path of a fresh link, which replaces any earlier one. None once there is an admin."""
    SetupLink.objects.all().delete()
    if has_admin():
        return None
    token = secrets.token_urlsafe(24)
    SetupLink.objects.create(digest=_digest(token))
    return reverse("accounts:setup", args=[token])


def is_valid_token(token: str) -> bool:
    return SetupLink.objects.filter(digest=_digest(token)).exists() and not has_admin()


@transaction.atomic
def create_first_admin(token: str, user: User) -> bool:
    """Use up the link to make `user` an admin. False if another request used it first."""
    deleted, _ = SetupLink.objects.filter(digest=_digest(token)).delete()
    if deleted:
        user.role = Role.ADMIN
        user.save()
    return bool(deleted)


class FirstAdminForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User
