"""What the drill does to a desk. Each fault returns once its cause is over."""

import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import redis

from tests.drill.disk import filled
from tests.drill.traffic import Traffic
from tests.running_desk import RunningDesk, eventually
from tests.servers import Servers

OUTAGE_SECONDS = 10
POISON = "この投稿で segfault が起きる"
wait_for = partial(eventually, pause=0.5, patience=600)


@dataclass(frozen=True)
class Scene:
    desk: RunningDesk
    traffic: Traffic
    servers: Servers | None
    disk: Path | None  # None where none could be mounted


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Scene], None]
    refusals: tuple[int, ...] = ()  # the answers that a client may get meanwhile; 0 for none


def kill(scene, part):
    victim = scene.desk.parts()[part]
    os.kill(victim, signal.SIGKILL)
    wait_for(lambda: scene.desk.parts().get(part, victim) != victim, f"a new {part} process")


def kill_scoring(scene):
    """All of them, at a moment when one has a batch."""
    workers = [pid for pid, part in scene.desk.processes().items() if part == "scoring"]
    scene.traffic.send([f"{number}丁目の交差点で車が燃えている" for number in range(200)])
    eventually(lambda: scene.desk.sql("SELECT 1 FROM posts_post WHERE lease != ''"), pause=0.01)
    for worker in workers:
        os.kill(worker, signal.SIGKILL)


def start_run(desk):
    id = desk.python("from newsroom.training import runs; print(runs.request_run(None).pk)")
    started = f"SELECT 1 FROM training_run WHERE id = {id} AND started_at IS NOT NULL"
    wait_for(lambda: desk.sql(started), "a training run to start")
    return int(id)


def kill_trainer(scene):
    run = start_run(scene.desk)
    kill(scene, "training")
    failed = "SELECT 1 FROM training_run WHERE id = ? AND state = 'failed'"
    wait_for(lambda: scene.desk.sql(failed, run), "the run to be marked as failed")


def send_poison(scene):
    scene.traffic.send(["おはよう"] * 50 + [POISON] + ["おやすみ"] * 49)


def damage_the_queue(scene):
    for queue in (scene.desk.home / "queue").iterdir():
        for name in ("0-cut-short.json", "0-never-renamed.draft"):
            (queue / name).write_text('{"body": "W1tdLCB7fSwg')
        (queue / "0-empty.json").touch()
    wait_for(lambda: not any(scene.desk.home.glob("queue/*/0-*.json")), "them to be dropped")


def flush_redis(scene):
    with redis.from_url(scene.servers.redis.url) as client:
        client.flushall()


def restart(server, how):
    server.stop(how)
    time.sleep(OUTAGE_SECONDS)
    server.start()


def fill_the_disk(scene):
    refused = scene.traffic.answers[503]
    with filled(scene.disk):
        # The databases have some room inside their files, which has to be used up first.
        wait_for(lambda: scene.traffic.answers[503] > refused or _send_more(scene), "a refusal")
        time.sleep(OUTAGE_SECONDS)
    if scene.servers and scene.servers.postgresql.process.poll() is not None:
        scene.servers.postgresql.start()  # as its service manager would


def _send_more(scene):
    if not scene.traffic.due:
        scene.traffic.due = 10 * scene.traffic.batch


def faults_for(scene):
    yield Fault("kill -9 on the scoring workers", kill_scoring)
    yield Fault("kill -9 on the trainer, in a run", kill_trainer)
    yield Fault("kill -9 on the web server", partial(kill, part="web"), (0,))
    yield Fault("kill -9 on the live sources", partial(kill, part="live"))
    yield Fault("a post that segfaults the scorer", send_poison)
    if servers := scene.servers:
        yield Fault("a Redis flush", flush_redis)
        yield Fault("a Redis restart", lambda _: restart(servers.redis, signal.SIGKILL))
        for name, how in (("restart", signal.SIGINT), ("crash", signal.SIGQUIT)):
            yield Fault(
                f"a PostgreSQL {name}", lambda _, how=how: restart(servers.postgresql, how), (503,)
            )
    else:
        yield Fault("half-written messages in the queue", damage_the_queue)
    if scene.disk:
        yield Fault("a full disk", fill_the_disk, (503,))
