"""The tests' running desk, with a client for its API and its CPU and memory use."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import psycopg

from benchmarks.speed import traffic
from tests.running_desk import OFFLINE, PATIENCE, RunningDesk, eventually
from tests.servers import running_servers

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL and Redis"}
EMBEDDED = OFFLINE | {"DATABASE_URL": "", "REDIS_URL": ""}
# Judging it makes a worker load its parser and place names, which are loaded lazily.
WARM_UP_TEXT = "新宿駅が火事になったら困る"
_LOG_IN = """
from django.test import Client
from newsroom.api.tokens import issue_token
user, client = User.objects.create(username="benchmark"), Client()
client.force_login(user)
print(issue_token(user, "benchmark"), client.session.session_key)
"""
_UNFINISHED = """
SELECT 1 WHERE (SELECT min(lane) FROM posts_post WHERE lane IS NOT NULL) IS NOT NULL
OR EXISTS (SELECT 1 FROM incidents_ungrouped)
"""


class MeasuredDesk(RunningDesk):
    patience = 3_600  # for commands over a million posts
    servers: Sequence[int] = ()  # the process ids of PostgreSQL and Redis

    @cached_property
    def client(self) -> httpx.Client:
        """An editor's, for pages and the API alike."""
        token, session = self.python(_LOG_IN).split()
        return httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Token {token}"},
            cookies={"hinomi_session": session},
            timeout=PATIENCE,
            trust_env=False,
        )

    def send(self, posts: Sequence[traffic.Record]) -> None:
        receipt = self.client.post("/api/v1/posts/", json=posts).raise_for_status().json()
        assert receipt["stored"] == len(posts), receipt

    def warm_up(self) -> None:
        ask = partial(self.client.post, "/api/v1/judge/", json={"text": WARM_UP_TEXT})
        eventually(lambda: ask().is_success, "the worker", 1, self.patience)
        self.send([*islice(traffic.leads(), 100)])
        self.drain()

    def is_drained(self) -> bool:
        """Whether every post has been judged and grouped."""
        if not self.servers:
            return not self.sql(_UNFINISHED)
        return not self._connection.execute(_UNFINISHED, prepare=False).fetchall()

    @cached_property
    def _connection(self) -> psycopg.Connection:
        """Reused, because connecting for each check would cost a tenth of a core."""
        return psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)

    def drain(self) -> None:
        while not self.is_drained():
            assert self.process.poll() is None, self.log
            time.sleep(0.2)

    def times(self, column: str) -> dict[str, float]:
        """A time of each post that has it, in seconds since 1970, by its id at its source."""
        rows = self.sql(f"SELECT external_id, {column} FROM posts_post WHERE {column} IS NOT NULL")
        return {id: _seconds(moment) for id, moment in rows}

    def all_processes(self) -> list[psutil.Process]:
        roots = map(psutil.Process, [self.process.pid, *self.servers])
        return [process for root in roots for process in (root, *root.children(recursive=True))]

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds_under, [self.process.pid, *self.servers]))

    def megabytes(self) -> tuple[float, float]:
        """What its processes have allocated, and what they have read of the files that they map.

        A file counts once, and in full even if another program on the machine maps it too.
        """
        own, files = 0, Counter[tuple[str, int]]()
        for process in self.all_processes():
            with suppress(psutil.NoSuchProcess):
                for each in process.memory_maps(grouped=False):
                    own += each.anonymous
                    segment = each.path, each.size
                    files[segment] = max(files[segment], each.rss - each.anonymous)
        return own / 2**20, files.total() / 2**20


def cpu_seconds_under(pid: int) -> float:
    """Of a process and all its children, those that have ended too."""
    total, root = 0.0, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _seconds(moment: datetime | str) -> float:
    if isinstance(moment, str):  # from SQLite
        moment = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    return moment.timestamp()


@contextmanager
def new_desk(database: str = "sqlite") -> Iterator[MeasuredDesk]:
    """Empty and not yet started. Afterwards it is stopped, and its servers and data are gone."""
    with ExitStack() as stack:
        desk = MeasuredDesk(Path(stack.enter_context(TemporaryDirectory())), **EMBEDDED)
        if database == "postgresql":
            servers = stack.enter_context(running_servers())
            desk.environment |= servers.environment
            desk.servers = [servers.postgresql.process.pid, servers.redis.process.pid]
        stack.callback(desk.stop)
        yield desk


@contextmanager
def warm_desk(database: str = "sqlite", workers: int = 1) -> Iterator[MeasuredDesk]:
    with new_desk(database) as desk:
        desk.start(workers=workers)
        desk.warm_up()
        yield desk


def parser_for(description: str | None, *databases: str) -> argparse.ArgumentParser:
    """With `--database`, whose default is those given."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=databases)
    return parser
