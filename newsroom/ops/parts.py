"""The parts of a running desk, and their jobs. Each function here runs until it gets SIGTERM."""

import ctypes
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connections
from django.db.backends.signals import connection_created

from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.emergencies import escalate
from newsroom.alerts.outbox import release_held_alerts
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.queue import GROUPING_QUEUE
from newsroom.jobs.celery import app, send
from newsroom.jobs.loop import Job, running, stopping
from newsroom.ops import demo
from newsroom.ops.address import Address
from newsroom.ops.monitor import HealthMonitor
from newsroom.ops.retention import RetentionSchedule
from newsroom.posts.counting import merge_counts
from newsroom.rules.changes import remove_expired
from newsroom.rules.rescoring import apply_next_round
from newsroom.scoring import tasks as scoring_tasks
from newsroom.sources.uploads.importer import import_next
from newsroom.sources.uploads.storage import remove_old_uploads
from newsroom.training import tasks as training_tasks
from newsroom.web import view_process

# These need no model. Each can have a process of its own, and `background` runs them all in one.
LIGHT_PARTS = ("grouping", "alerts", "live", "imports", "scheduler")


def web(address: Address) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    connections.close_all()  # requests are served by a child, with connections of its own
    pipes = view_process.start_threads()
    server = Granian(
        "newsroom.config.asgi:application",
        address=str(address.host),
        port=address.port,
        interface=Interfaces.ASGINL,
        websockets=False,
        workers_kill_timeout=3,  # an open event stream would keep it waiting
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {}},  # so that its errors go to our log
    )
    # On SIGHUP it would start a second child, and the two would read each other's answers.
    server.on_startup(partial(signal.signal, signal.SIGHUP, signal.SIG_IGN))
    server.serve(target_loader=partial(view_process.load_application, pipes))


def scoring(_: Address) -> None:
    _limit_idle_transactions()
    _run_worker(scoring_tasks.JOB)


def training(_: Address) -> None:
    os.nice(10)  # any lower, and on a busy machine it could not even renew its lease
    _run_worker(training_tasks.JOB)


def light(parts: Sequence[str], address: Address) -> None:
    _limit_idle_transactions()
    jobs = [job for part in parts for job in jobs_of(part)]
    if settings.DEMO and "live" in parts:
        jobs.append(Job("demo.replay", partial(demo.replay, f"http://{address.netloc}"), 30))
    # A thread gives way at every row that it reads from SQLite, and would then wait 5 ms.
    sys.setswitchinterval(0.0003)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with running([*jobs, *_jobs_of_every_part()]):
        stopping.wait()


def jobs_of(part: str) -> Iterator[Job]:
    job = partial(Job, part=part)
    match part:
        case "grouping":
            # A round costs nearly as much for one post as for ten, so a part-filled one rests.
            full = GROUPING_QUEUE.batch_size
            yield job("incidents.group_waiting", lambda: group_next_batch() == full, 0.1)
        case "alerts":
            from newsroom.alerts.dispatch import Dispatcher  # only this part needs apprise

            yield job("alerts.check", raise_alerts, 0.25)
            yield job("alerts.digest", release_held_alerts, 5)
            yield job("alerts.escalate", escalate, 5)
            yield job("alerts.send", (sender := Dispatcher()).run_round, 0.5, close=sender.close)
        case "live":
            from newsroom.sources.live.runner import Runner  # and only this its HTTP clients

            yield job("sources.read_live", (runner := Runner()).run_round, 0, close=runner.close)
        case "imports":
            yield job("uploads.import", import_next, 1)
            yield job("uploads.remove_old", remove_old_uploads, 1)
        case "scheduler":
            yield job("rules.apply_changes", apply_next_round, 0.5, rest=1)
            yield job("rules.remove_expired", remove_expired, 2)
            yield job("posts.merge_counts", merge_counts, 30)
            yield job("ops.retention", RetentionSchedule().run_if_due, 15)


def _jobs_of_every_part() -> Iterator[Job]:
    yield HealthMonitor().job()
    # glibc keeps what the largest batch needed, which in a scoring worker is over 70 MB.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        yield Job("ops.release_memory", partial(trim, 0), 30, rest=30)


def share_cores(workers: int) -> None:
    """One core is left to the web server and the database. Read when PyTorch is imported."""
    threads = ((os.cpu_count() or 1) - 1) // workers
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, min(4, threads))))


def _limit_idle_transactions() -> None:
    """So that PostgreSQL takes a frozen process's locks away, as others take its leases."""

    def limit(connection: Any, **_: Any) -> None:
        if connection.vendor == "postgresql":
            connection.connection.execute("SET idle_in_transaction_session_timeout = '30s'")

    connections.close_all()
    connection_created.connect(limit, weak=False)


def _run_worker(job: Job) -> None:
    """Celery calls the job. A sweep makes up for lost messages and expired leases."""
    share_cores(workers=1)
    # Its advice for root users names an option that `serve` does not have.
    warnings.filterwarnings("ignore", "You're running the worker", SecurityWarning)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    sweep = Job(f"{job.part}.sweep", partial(send, job.name), job.interval)
    with running([sweep, *_jobs_of_every_part()]):
        app.start(
            [
                "--quiet",
                "worker",
                "--pool=solo",  # it never forks, which PyTorch and macOS both take badly
                "--concurrency=1",
                f"--queues={job.part}",
                f"--hostname={job.part}@{socket.gethostname()}",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )


PARTS: dict[str, Callable[[Address], None]] = {
    "web": web,
    "scoring": scoring,
    "training": training,
    "background": partial(light, LIGHT_PARTS),
    **{part: partial(light, [part]) for part in LIGHT_PARTS},
}
