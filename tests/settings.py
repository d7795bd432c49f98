"""The real settings, in a data folder of their own."""

import os
from tempfile import TemporaryDirectory

from tests import servers
from tests.running_desk import OFFLINE

_home = TemporaryDirectory(prefix="hinomi-test-")
for _name in [name for name in os.environ if name.startswith("HINOMI_")]:
    del os.environ[_name]
# Tests must never reach the desk that the developer's shell points at.
os.environ["HINOMI_HOME"] = _home.name
_embedded = {"DATABASE_URL": "", "REDIS_URL": ""}
os.environ.update(servers.KEY_VARIABLE if servers.on_servers() else _embedded)
os.environ.update(OFFLINE)
# Tests run side by side, where PyTorch's threads would spend the CPU waiting for one another.
os.environ["OMP_NUM_THREADS"] = "1"
# Or each of the many processes that tests start would compile the whole source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

from newsroom.config.settings import *  # noqa: E402, F403

SECRET_KEY = servers.SECRET_KEY  # the secrets in tests/releases are encrypted with it
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
