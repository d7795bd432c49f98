"""Whose verdicts an imported archive's labels are."""

from django.contrib.auth.hashers import make_password

from newsroom.accounts.models import User

ARCHIVE = "(archive)"  # no person can be given this name


def archive_editor() -> User:
    """It cannot log in. An editor who differs from it opens a disagreement, as with anyone."""
    defaults = {"is_active": False, "password": make_password(None)}
    return User.objects.get_or_create(username=ARCHIVE, defaults=defaults)[0]
