"""Databases beside the test database, since a restore makes every table afresh."""

import gzip
from contextlib import contextmanager

import environ
import pytest
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import connections
from django.db.utils import load_backend

from tests import servers

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 1,
        "init_command": "PRAGMA journal_mode=WAL",
    },
}


@pytest.fixture(scope="module")
def new_database(tmp_path_factory, django_db_blocker):
    """`with new_database()():` works on one more database, of the kind that the tests run on."""

    def new(release=None, *, sqlite=False):
        file = tmp_path_factory.mktemp("database") / "hinomi.sqlite3"
        if release:
            file.write_bytes(gzip.decompress((release / "hinomi.sqlite3.gz").read_bytes()))
        options = SQLITE | {"NAME": file}
        if servers.on_servers() and not (release or sqlite):
            options = environ.Env.db_url_config(servers.new_databases()["DATABASE_URL"])
        options = settings.DATABASES["default"] | options

        @contextmanager
        def using():
            usual = connections["default"]
            connections["default"] = load_backend(options["ENGINE"]).DatabaseWrapper(options)
            try:
                with django_db_blocker.unblock():
                    yield connections["default"]
            finally:
                connections["default"].close()
                connections["default"] = usual
                ContentType.objects.clear_cache()

        return using

    return new
