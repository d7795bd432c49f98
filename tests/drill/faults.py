"""What the drill does to a desk. Each fault returns once its cause is over."""

import os
import signal
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

import redis

from tests.drill.disk import filled
from tests.drill.jobs import exercise_every_job, poison_every_job, start_run, wait_for
from tests.drill.traffic import Traffic
from tests.running_desk import RunningDesk, eventually
from tests.servers import Servers

OUTAGE_SECONDS = 10
WORKING_PARTS = ["alerts", "grouping", "imports", "live", "scheduler", "scoring", "training"]


@dataclass(frozen=True)
class Setup:
    desk: RunningDesk
    traffic: Traffic
    webhook: str  # a mock's address
    servers: Servers | None
    disk: Path | None  # None where none could be mounted
    clock: Path | None  # the file from which libfaketime reads the desk's offset, if installed
    exercises: Iterator[int] = field(default_factory=count)


@dataclass(frozen=True)
class Fault:
    name: str
    cause: Callable[[Setup], None]
    refusals: tuple[int, ...] = ()  # the answers that a client may get meanwhile; 0 for none


def kill(setup, part):
    victim = setup.desk.parts()[part]
    os.kill(victim, signal.SIGKILL)
    wait_for(lambda: setup.desk.parts().get(part, victim) != victim, f"a new {part} process")


def kill_scoring(setup):
    """All of them, at a moment when one has a batch."""
    workers = [pid for pid, part in setup.desk.processes().items() if part == "scoring"]
    setup.traffic.send([f"{number}丁目の交差点で車が燃えている" for number in range(200)])
    eventually(lambda: setup.desk.sql("SELECT 1 FROM posts_post WHERE lease != ''"), pause=0.01)
    for worker in workers:
        os.kill(worker, signal.SIGKILL)


def kill_trainer(setup):
    run = start_run(setup.desk)
    kill(setup, "training")
    failed = "SELECT 1 FROM training_run WHERE id = ? AND state = 'failed'"
    wait_for(lambda: setup.desk.sql(failed, run), "the run to be marked as failed")


def send_fatal_post(setup, step):
    """`step` is the function that segfaults on it."""
    text = f"向かいの工場が燃えていて黒い煙がすごい segfault:{step}"
    setup.traffic.send(["おはよう"] * 50 + [text] + ["おやすみ"] * 49)
    listed = "SELECT 1 FROM jobs_setasideitem JOIN posts_post AS p ON p.id = item WHERE text = ?"
    wait_for(lambda: setup.desk.sql(listed, text), "it to be set aside")


def freeze_every_job(setup):
    desk = setup.desk
    frozen = [pid for pid, part in desk.processes().items() if part != "web"]
    with closing(
        sqlite3.connect(":memory:" if setup.servers else desk.home / "hinomi.sqlite3", timeout=90)
    ) as lock:
        lock.execute(
            "BEGIN IMMEDIATE"
        )  # frozen with SQLite's one write lock, it would stop everyone
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
    try:
        setup.traffic.send(["凍結中の投稿"])
        wait_for(lambda: desk.health()["silent"] == WORKING_PARTS, "/healthz to name every part")
        assert "scoring" in desk.health()["behind"]
        assert desk.run("alive", "scoring", check=False).returncode == 1
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    exercise_every_job(setup)


def step_the_clock(setup):
    """With leases that a dead worker took before each step."""
    for offset in ("-1h", "+0"):
        kill_scoring(setup)
        setup.clock.write_text(offset)
        time.sleep(2)  # libfaketime reads the file once a second
        exercise_every_job(setup)
        wait_for(lambda: setup.desk.health()["healthy"], "/healthz to say that all is well")


def damage_the_queue(setup):
    for queue in (setup.desk.home / "queue").iterdir():
        for name in ("0-cut-short.json", "0-never-renamed.draft"):
            (queue / name).write_text('{"body": "W1tdLCB7fSwg')
        (queue / "0-empty.json").touch()
    wait_for(lambda: not any(setup.desk.home.glob("queue/*/0-*.json")), "them to be dropped")


def flush_redis(setup):
    with redis.from_url(setup.servers.redis.url) as client:
        client.flushall()


def restart(server, how):
    server.stop(how)
    time.sleep(OUTAGE_SECONDS)
    server.start()


def fill_the_disk(setup):
    refused = setup.traffic.answers[503]
    with filled(setup.disk):
        # The databases have some room inside their files, which has to be used up first.
        wait_for(lambda: setup.traffic.answers[503] > refused or _send_more(setup), "a refusal")
        time.sleep(OUTAGE_SECONDS)
    if setup.servers and setup.servers.postgresql.process.poll() is not None:
        setup.servers.postgresql.start()  # as its service manager would


def _send_more(setup):
    if not setup.traffic.due:
        setup.traffic.due = 10 * setup.traffic.batch


def faults_for(setup):
    yield Fault("kill -9 on the scoring workers", kill_scoring)
    yield Fault("kill -9 on the trainer, in a run", kill_trainer)
    yield Fault("kill -9 on the web server", partial(kill, part="web"), (0,))
    reading = "live" if setup.servers else "background"
    yield Fault("kill -9 on the live sources", partial(kill, part=reading))
    yield Fault("a post that segfaults the scorer", partial(send_fatal_post, step="judge"))
    yield Fault("a post that segfaults the grouping", partial(send_fatal_post, step="_group"))
    yield Fault("a poison item for every job", poison_every_job)
    yield Fault("every job frozen for a minute", freeze_every_job)
    if setup.clock:
        yield Fault("the clock set back an hour, and forward again", step_the_clock)
    if servers := setup.servers:
        yield Fault("a Redis flush", flush_redis)
        yield Fault("a Redis restart", lambda _: restart(servers.redis, signal.SIGKILL))
        for name, how in (("restart", signal.SIGINT), ("crash", signal.SIGQUIT)):
            yield Fault(
                f"a PostgreSQL {name}", lambda _, how=how: restart(servers.postgresql, how), (503,)
            )
    else:
        yield Fault("half-written messages in the queue", damage_the_queue)
    if setup.disk:
        yield Fault("a full disk", fill_the_disk, (503,))
