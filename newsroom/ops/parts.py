"""The processes that make up a running desk. Each function runs until it gets SIGTERM."""

import os
import socket
import threading
import warnings
from collections.abc import Callable

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connections

from newsroom.accounts.shared_key import adopt_shared_key
from newsroom.incidents.watch import group_forever
from newsroom.jobs.celery import app
from newsroom.ops.address import Address
from newsroom.ops.demo import replay
from newsroom.ops.retention.job import prune_forever
from newsroom.sources.uploads.importer import import_forever
from newsroom.web.poll_throttle import THREADS


def web(address: Address) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    adopt_shared_key()
    connections.close_all()  # requests are served by a child, with connections of its own
    Granian(
        "newsroom.config.wsgi:application",
        address=str(address.host),
        port=address.port,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        websockets=False,
        workers_kill_timeout=3,  # an open browser tab would keep it waiting
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {}},  # so that its errors go to our log
    ).serve()


def scoring(_: Address) -> None:
    _work("scoring")


def training(_: Address) -> None:
    os.nice(10)  # any lower, and on a busy machine it could not even report that it is alive
    _work("training")


def scheduler(_: Address) -> None:
    threading.Thread(target=prune_forever, name="retention", daemon=True).start()
    app.start(["--quiet", "beat"])


def alerts(_: Address) -> None:
    from newsroom.alerts.jobs import watch_forever  # the other parts have no use for apprise

    watch_forever()


def live(_: Address) -> None:
    from newsroom.sources.live.runner import read_live_sources  # nor for its HTTP clients

    read_live_sources()


def share_cores(workers: int) -> None:
    """One core is left to the web server and the database. Read when PyTorch is imported."""
    threads = ((os.cpu_count() or 1) - 1) // workers
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, min(4, threads))))


def _work(queue: str) -> None:
    share_cores(workers=1)
    # Its advice for root users names an option that `serve` does not have.
    warnings.filterwarnings("ignore", "You're running the worker", SecurityWarning)
    # The solo pool never forks, which PyTorch and macOS both take badly.
    app.start(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            "--concurrency=1",
            f"--queues={queue}",
            f"--hostname={queue}@{socket.gethostname()}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


PARTS: dict[str, Callable[[Address], None]] = {
    "web": web,
    "scoring": scoring,
    "grouping": lambda _: group_forever(),
    "training": training,
    "scheduler": scheduler,
    "alerts": alerts,
    "live": live,
    "imports": lambda _: import_forever(),
}
if settings.DEMO:
    PARTS["replay"] = lambda address: replay(f"http://{address.netloc}")
