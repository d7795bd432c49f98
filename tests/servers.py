"""Throw-away PostgreSQL and Redis servers on loopback, for tests, the drill and benchmarks.

`python -m tests.servers COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to them.
Under it, pytest puts its database and every `RunningDesk` there too.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import redis

SECRET_KEY = "the-key-of-a-throw-away-desk-in-the-tests-0123456789"
KEY_VARIABLE = {"HINOMI_SECRET_KEY": SECRET_KEY}
# Set when DATABASE_URL and REDIS_URL name throw-away servers, not a real desk's.
IN_USE = "THROW_AWAY_SERVERS"
START_SECONDS = 90
REDIS_DATABASES = 1024  # one for each desk


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_program(name):
    """Debian keeps PostgreSQL's server programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, debian)]))
    if not found:
        raise SystemExit(f"{name} is missing. On Debian: apt-get install postgresql redis-server")
    return found


class Server:
    """Keeps its port and data across `stop` and `start`."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex()
        self.process = None
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, user=self.user, cwd=self.folder
            )
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError, redis.ConnectionError):
                return self.ping()
            time.sleep(0.05)
        raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()[-2000:]}")

    def stop(self, how=signal.SIGINT):
        """For PostgreSQL, SIGINT is a clean shutdown and SIGQUIT a crash."""
        if self.process:
            self.process.send_signal(how)
            self.process.wait(START_SECONDS)


class PostgreSQL(Server):
    def __init__(self, folder, durable):
        super().__init__(folder)
        self.durable = durable
        (folder / "password").write_text(self.password)
        options = "--username=hinomi --pwfile=password --auth=password --no-sync --encoding=UTF8"
        subprocess.run(
            [find_program("initdb"), "data", "--locale=C.UTF-8", *options.split()],
            user=self.user,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    @property
    def url(self):
        return f"postgres://hinomi:{self.password}@127.0.0.1:{self.port}/postgres"

    def command(self):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories="]
        if not self.durable:
            settings += ["fsync=off", "synchronous_commit=off", "full_page_writes=off"]
            # Tests roll back, so its statistics would call every table empty and mislead the plans.
            settings += ["autovacuum=off"]
        return [find_program("postgres"), "-D", "data", *(f"--{setting}" for setting in settings)]

    def ping(self):
        psycopg.connect(self.url).close()


class Redis(Server):
    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --databases {REDIS_DATABASES}"
        options += f" --requirepass {self.password} --save"
        return [find_program("redis-server"), *options.split(), ""]

    def ping(self):
        with redis.from_url(self.url) as client:
            client.ping()


@dataclass(frozen=True)
class Servers:
    postgresql: PostgreSQL
    redis: Redis

    @property
    def environment(self):
        addresses = {"DATABASE_URL": self.postgresql.url, "REDIS_URL": self.redis.url}
        return addresses | KEY_VARIABLE | {IN_USE: "true"}


@contextmanager
def running_servers(*, durable=True, within=None):
    """Both servers, in a new folder. Unless `durable`, PostgreSQL never waits for the disk."""
    with TemporaryDirectory(prefix="hinomi-servers-", dir=within) as name:
        folder = Path(name)
        folder.chmod(0o711)
        servers = Servers(PostgreSQL(folder / "postgresql", durable), Redis(folder / "redis"))
        try:
            servers.postgresql.start()
            servers.redis.start()
            yield servers
        finally:
            servers.postgresql.stop()
            servers.redis.stop()


def on_servers():
    """Whether this process runs under `python -m tests.servers`."""
    return IN_USE in os.environ


def new_databases(environment=os.environ, template="template1"):
    """DATABASE_URL and REDIS_URL for one more desk, on the servers that `environment` names."""
    database_url, redis_url = environment["DATABASE_URL"], environment["REDIS_URL"]
    with redis.from_url(redis_url) as client:
        number = client.incr("desks")
    with psycopg.connect(database_url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE desk_{number} TEMPLATE {template}")
    return KEY_VARIABLE | {
        "DATABASE_URL": f"{database_url.rpartition('/')[0]}/desk_{number}",
        "REDIS_URL": f"{redis_url.rpartition('/')[0]}/{number}",
    }


def main():
    if not (command := sys.argv[1:]):
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_servers(durable=not any("pytest" in word for word in command)) as servers:
        sys.exit(subprocess.call(command, env=os.environ | servers.environment))


if __name__ == "__main__":
    main()
