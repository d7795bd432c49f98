"""The data folder: the embedded database, the embedded queue and the secret key."""

import secrets
from pathlib import Path
from tempfile import TemporaryFile

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

SECRET_KEY_NAME = "secret-key"


def open_home(chosen: str) -> Path:
    home = Path(chosen).expanduser().resolve() if chosen else user_data_path("hinomi")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite would create its file readable by all, and an existing folder may be as well.
        if not (database := home / "hinomi.sqlite3").exists():
            database.touch(mode=0o600)
    except OSError as error:
        raise _unusable(home, error) from error
    return home


def secret_key(home: Path) -> str:
    """Generated at the first start, and kept."""
    file = home / SECRET_KEY_NAME
    try:
        with FileLock(home / "secret-key.lock"):
            if not file.exists() or not file.stat().st_size:
                file.touch(mode=0o600)
                file.write_text(secrets.token_urlsafe(50))
            return file.read_text().strip()
    except OSError as error:
        raise _unusable(home, error) from error


def require_writable(home: Path) -> None:
    try:
        TemporaryFile(dir=home).close()
    except OSError as error:
        raise _unusable(home, error) from error


def _unusable(home: Path, error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"Cannot use {home} as the data folder ({error.strerror}). "
        "Let this user write to it, or set HINOMI_HOME to another."
    )
