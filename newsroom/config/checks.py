"""Start-up checks. Each failure is one line that says how to fix it."""

import logging
import os
import re
import shutil
from difflib import get_close_matches
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection

from newsroom.config.home import require_writable
from newsroom.config.logs import PART_VARIABLE, without_passwords

LOW_DISK_BYTES = 2**30
NETWORK_FILE_SYSTEMS = re.compile(
    r"(fuse\.)?(nfs4?|cifs|smb3|smbfs|afpfs|webdav|davfs|sshfs|ceph|glusterfs|lustre|s3fs|rclone)"
)

logger = logging.getLogger(__name__)


def require_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        if connection.vendor == "sqlite":
            remedy = "Check that it is Hinomi's and that this user may write to it and its folder"
            raise _failure(
                f"Cannot open {connection.settings_dict['NAME']}", error, remedy
            ) from None
        remedy = "Check that PostgreSQL is running, and the host, port, user, password and name"
        raise _failure("Cannot reach the database in DATABASE_URL", error, remedy) from None
    if connection.vendor == "postgresql":
        encoding = connection.connection.info.parameter_status("server_encoding")
        if encoding != "UTF8":
            raise ImproperlyConfigured(
                f"The database in DATABASE_URL stores text as {encoding}. Make one with "
                "`createdb --encoding=UTF8 --template=template0`."
            )


def check_environment() -> None:
    """For the commands that run a desk. Problems that are not fatal are logged as warnings."""
    require_writable(settings.HOME)
    if connection.vendor == "sqlite":
        _require_local_disk(Path(connection.settings_dict["NAME"]).resolve())
    if settings.REDIS_URL:
        _require_redis()
    if (free := shutil.disk_usage(settings.HOME).free) < LOW_DISK_BYTES:
        logger.warning("Only %d MB are free in %s. Make room.", free // 10**6, settings.HOME)
    _warn_of_unknown_variables()


def _require_local_disk(file: Path) -> None:
    import psutil

    mounts = [
        each for each in psutil.disk_partitions(all=True) if file.is_relative_to(each.mountpoint)
    ]
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    if mount and NETWORK_FILE_SYSTEMS.fullmatch(mount.fstype):
        raise ImproperlyConfigured(
            f"{file.parent} is on a network drive ({mount.fstype}), where SQLite can lose data. "
            "Set HINOMI_HOME to a folder on a local disk, or DATABASE_URL to PostgreSQL."
        )


def _require_redis() -> None:
    import redis

    try:
        with redis.from_url(
            settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5
        ) as client:
            client.ping()
    except (redis.RedisError, ValueError, TypeError) as error:
        remedy = "Check that Redis is running, and the host, port, password and number"
        raise _failure("Cannot reach Redis in REDIS_URL", error, remedy) from None


def _warn_of_unknown_variables() -> None:
    """A misspelt name would leave its default in force, and that may be to delete posts."""
    known = {PART_VARIABLE, *settings.VARIABLES}
    for name in sorted(os.environ.keys() - known):
        if name.startswith("HINOMI_") and (meant := get_close_matches(name, known, 1, 0.85)):
            logger.warning("%s is not a setting. Did you mean %s?", name, meant[0])


def _failure(what: str, error: Exception, remedy: str) -> ImproperlyConfigured:
    cause = without_passwords(str(error).strip().partition("\n")[0]).rstrip(".")
    return ImproperlyConfigured(f"{what} ({cause}). {remedy}.")
