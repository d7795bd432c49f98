"""Web servers that share a database but no disk must sign logins with one key."""

import os

from django.conf import settings
from django.db import connection

from newsroom.accounts.models import SharedKey


def adopt_shared_key() -> None:
    """Before serving. The first web server's own key becomes everyone's, so its logins last."""
    if connection.vendor == "sqlite" or os.environ.get("HINOMI_SECRET_KEY"):
        return
    shared, _ = SharedKey.objects.get_or_create(pk=1, defaults={"key": settings.SECRET_KEY})
    # The environment too, since the web server's worker may read the settings afresh.
    settings.SECRET_KEY = os.environ["HINOMI_SECRET_KEY"] = shared.key
