"""Running pushed views in the web server's parent process, which has nothing else to do.

Threads share one interpreter, so beside those views a page or a verdict would take twice as long.
"""

import os
import pkgutil
import signal
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any, TypeVar

from django.db import close_old_connections

from newsroom import call_with_stack_space

THREADS = 3  # so that a slow view does not hold up the others
NICENESS = 5  # requests go first, since someone is waiting for each

Result = TypeVar("Result")
_idle_pipes: LifoQueue[Connection] = LifoQueue()


class ViewFailed(Exception):
    """Its message is the traceback from the parent."""


def start_threads() -> list[Connection]:
    """In the parent. Gives a pipe to each thread, for the child."""
    pipes = [Pipe() for _ in range(THREADS)]
    for ours, _ in pipes:
        threading.Thread(target=call_with_stack_space, args=(_answer, ours), daemon=True).start()
    return [theirs for _, theirs in pipes]


def load_application(pipes: Iterable[Connection], name: str) -> Any:
    """In the child, as it starts."""
    for pipe in pipes:
        _idle_pipes.put(pipe)
    return pkgutil.resolve_name(name)


def call_in_parent(function: Callable[..., Result], *arguments: Any) -> Result:
    """Waits for the result. Both ways, values are pickled."""
    pipe = _idle_pipes.get()
    try:
        pipe.send((function, arguments))
        result: Result | ViewFailed = pipe.recv()
    except (EOFError, ConnectionError):
        # The parent was killed. Pages must not go on looking current.
        os.kill(os.getpid(), signal.SIGKILL)
        raise
    finally:
        _idle_pipes.put(pipe)
    if isinstance(result, ViewFailed):
        raise result
    return result


def _answer(pipe: Connection) -> None:
    pipe.poll(None)  # until the child is running, as on macOS it would inherit the niceness
    os.nice(NICENESS)
    with suppress(ConnectionError):  # the child has gone
        while True:
            try:
                function, arguments = pipe.recv()
                close_old_connections()
                pipe.send(function(*arguments))
            except Exception:
                pipe.send(ViewFailed(traceback.format_exc()))
