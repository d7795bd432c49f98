"""What `serve` does once the desk is checked: start the parts, greet, and keep them running.

It needs no Django, so `serve` replaces itself with this module and gives up 100 MB.
"""

import json
import logging.config
import os
import sys
import time
from io import TextIOWrapper
from ipaddress import ip_address
from typing import cast

from newsroom.ops.address import Address
from newsroom.ops.supervisor import supervise

PROCESSES = ("web", "scoring", "training", "background")
# These have the cores to themselves until the desk is usable, or for so many seconds.
FIRST_PARTS, HEAD_START_SECONDS = ("web", "scoring"), 8
# Not on the command line, where other users could read the link that creates the first admin.
ARGUMENTS_VARIABLE = "_HINOMI_SERVE"


def serve(host: str, port: int, workers: int, greeting: str) -> None:
    address = Address(ip_address(host), port)
    part = [sys.executable, "-P", "-m", "newsroom", "part", "--supervised"]
    commands = {name: [*part, name, f"--host={host}", f"--port={port}"] for name in PROCESSES}
    commands |= {f"scoring {n}": commands["scoring"] for n in range(2, workers + 1)}
    first = {name: commands.pop(name) for name in FIRST_PARTS}
    with supervise(first) as supervisor:
        deadline = time.monotonic() + HEAD_START_SECONDS
        while supervisor.watch() and time.monotonic() < deadline:
            if address.health().get("scoring"):
                break
        supervisor.start(commands)
        while supervisor.watch():
            if greeting and address.is_serving():
                print(greeting, flush=True)
                greeting = ""


def replace_process(log_settings: object, *arguments: object) -> None:
    """Calls `serve` in a new interpreter."""
    os.environ[ARGUMENTS_VARIABLE] = json.dumps([log_settings, arguments])
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__])


if __name__ == "__main__":
    log_settings, arguments = json.loads(os.environ.pop(ARGUMENTS_VARIABLE))
    logging.config.dictConfig(log_settings)
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    serve(*arguments)
