"""A desk as its users run it: real processes, in a data folder and on a port of their own."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import httpx
import psycopg

from tests.servers import free_port, new_databases, on_servers

MANAGE = Path(__file__).parent.parent / "manage.py"
HINOMI = [sys.executable, MANAGE]
FAULTS = Path(__file__).parent / "faults"  # for a desk's PYTHONPATH
PASSWORD = "a-long-night-shift"
# In seconds. Only a failing test waits this long, unless the machine is very busy.
PATIENCE = int(os.environ.get("TEST_PATIENCE", 90))
# So that nothing reaches the publishers of the place files, the real Bluesky or real map tiles.
OFFLINE = {
    "HINOMI_PLACE_FILE_URLS": "",
    "HINOMI_BLUESKY_URL": "ws://127.0.0.1:0/subscribe",
    "HINOMI_BLUESKY_API_URL": "",
    "HINOMI_JMA_URL": "http://127.0.0.1:0/feed",
    "HINOMI_MAP_TILES": "http://127.0.0.1:0/{z}/{x}/{y}.png",
}


def eventually(condition, what="the condition", pause=0.05, patience=PATIENCE):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(pause)
    return value


class RunningDesk:
    patience = PATIENCE  # with a command

    def __init__(self, folder, **environment):
        self.folder = folder
        self.home = folder / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.environment = os.environ | {"HINOMI_HOME": str(self.home), "OMP_NUM_THREADS": "1"}
        if on_servers() and "DATABASE_URL" not in environment:
            self.environment |= new_databases()
        self.environment |= environment

    def migrated(self):
        """With a copy of an empty database, as migrating one takes longer than most tests."""
        if on_servers():
            template = _migrated_desk().environment["DATABASE_URL"].rpartition("/")[2]
            self.environment |= new_databases(template=template)
        else:
            shutil.copytree(_migrated_desk().home, self.home)
        return self

    def start(self, command="serve", workers=1):
        """Returns the link that the command prints once it is ready."""
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*HINOMI, command, f"--port={self.port}", f"--workers={workers}"],
                env=self.environment,
                stdout=log,
                stderr=log,
            )

        def link():
            assert self.process.poll() is None, self.log
            return re.search(rf"{self.url}/\S*", self.log)

        return eventually(link, "the desk to start")[0]

    def stop(self, how=signal.SIGTERM):
        if self.process:
            self.process.send_signal(how)
            return self.process.wait(PATIENCE)
        return None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def parts(self):
        """The process id of each running part of this desk, by name."""
        return {name: pid for pid, name in self.processes().items()}

    def processes(self):
        """The name of each running part, by process id."""
        listing = subprocess.check_output(["ps", "-axww", "-o", "pid=,pgid=,args="], text=True)
        pattern = rf"^ *(\d+) +\1 .* part (?:--supervised )?(\w+) .*--port={self.port}$"
        return {int(pid): name for pid, name in re.findall(pattern, listing, re.MULTILINE)}

    def run(self, *arguments, check=True):
        """Run a `hinomi` command on this desk."""
        done = subprocess.run(
            [*HINOMI, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=self.patience,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def python(self, code):
        """Run code with Django set up and every model imported, and return what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout

    def sql(self, statement, *parameters):
        """Rows from the desk's database, whichever it is. Parameters are marked with `?`."""
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                statement = statement.replace("%", "%%").replace("?", "%s")
                cursor = database.execute(statement, parameters)
                return cursor.fetchall() if cursor.description else []
        file = self.home / "hinomi.sqlite3"
        with closing(sqlite3.connect(file, timeout=PATIENCE)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def add_users(self, **roles):
        """Such as `add_users(ann="EDITOR")`. All have the password PASSWORD."""
        self.python(
            "from django.contrib.auth.hashers import make_password\n"
            "from newsroom.accounts.models import Role\n"
            f"password = make_password({PASSWORD!r})\n"
            f"for name, role in {roles!r}.items():\n"
            "    User.objects.create(username=name, role=Role[role], password=password)"
        )

    def ingest(self, *posts):
        """Each post is a text or a record. Returns the command's counts."""
        file = self.folder / "posts.jsonl"
        records = [{"text": post} if isinstance(post, str) else post for post in posts]
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return json.loads(self.run("ingest", file, "--json").stdout)

    def status(self):
        return json.loads(self.run("status", "--json").stdout)

    def health(self):
        return httpx.get(f"{self.url}/healthz", trust_env=False, timeout=PATIENCE).json()

    def wait_until_scored(self):
        waiting = "SELECT 1 FROM posts_post WHERE lane IS NOT NULL LIMIT 1"
        eventually(lambda: not self.sql(waiting), "every post to be scored")


@cache
def _migrated_desk():
    # Inside the tests' own data folder, which is removed when they end.
    desk = RunningDesk(Path(mkdtemp(dir=os.environ["HINOMI_HOME"])))
    desk.status()
    return desk
