"""The login backend, and the secret key that all web servers sign sessions with."""

import os

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.db import connection

from newsroom.accounts.models import SharedKey


class Backend(ModelBackend):
    """Every stored session names this class by its path, so moving it would log everyone out."""


def adopt_shared_key() -> None:
    """Before serving. The first web server's own key becomes everyone's, so its logins last."""
    if connection.vendor == "sqlite" or os.environ.get("HINOMI_SECRET_KEY"):
        return
    shared, _ = SharedKey.objects.get_or_create(pk=1, defaults={"key": settings.SECRET_KEY})
    # The environment too, since the web server's worker may read the settings afresh.
    settings.SECRET_KEY = os.environ["HINOMI_SECRET_KEY"] = shared.key
