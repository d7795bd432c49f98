"""The real settings, in a data folder of their own."""

import os
from tempfile import TemporaryDirectory

_home = TemporaryDirectory(prefix="hinomi-test-")
for _name in [name for name in os.environ if name.startswith("HINOMI_")]:
    del os.environ[_name]
# Tests must never reach the desk that the developer's shell points at.
os.environ["HINOMI_HOME"] = _home.name
if "THROW_AWAY_SERVERS" not in os.environ:  # see `tests.servers`
    os.environ.update(DATABASE_URL="", REDIS_URL="")
os.environ["HINOMI_PLACE_FILE_URLS"] = ""  # nor the publishers of the place files
os.environ["HINOMI_BLUESKY_URL"] = "ws://127.0.0.1:0/subscribe"  # nor the real Bluesky
os.environ["HINOMI_MAP_TILES"] = "http://127.0.0.1:0/{z}/{x}/{y}.png"  # nor real map tiles

from newsroom.config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
