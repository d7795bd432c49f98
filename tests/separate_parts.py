"""A desk as `docker/compose.yaml` runs it, but without containers.

Each part is its service's own command, in a data folder of its own. Like Docker, this starts them
all at once, and again when they end.
"""

import os
import shlex
import signal
import threading
from ipaddress import ip_address

import yaml

from newsroom.ops.address import Address
from newsroom.ops.supervisor import GRACE_SECONDS, Child
from tests.running_desk import HINOMI, MANAGE, RunningDesk, eventually

COMPOSE = MANAGE.parent / "docker" / "compose.yaml"


def part_services():
    services = yaml.safe_load(COMPOSE.read_text())["services"]
    return {name: service for name, service in services.items() if service["image"] == "hinomi"}


class SeparateParts(RunningDesk):
    """Needs DATABASE_URL and REDIS_URL: see `tests.servers`."""

    _keeper = None

    def start(self, *, workers=2, only=None):
        commands = {name: service["command"] for name, service in part_services().items()}
        commands |= {f"scoring-{n}": commands["scoring"] for n in range(2, workers + 1)}
        (self.folder / "log").touch()
        self._stopping = threading.Event()
        self._children = [
            Child(name, self._launcher(name, commands[name])) for name in only or commands
        ]
        self._keeper = threading.Thread(target=self._keep)
        self._keeper.start()
        eventually(Address(ip_address("127.0.0.1"), self.port).is_serving, "the web", pause=0.3)

    def stop(self, how=signal.SIGTERM):
        if self._keeper:
            self._stopping.set()
            self._keeper.join()
            self._keeper = None

    def _launcher(self, name, command):
        environment = self.environment | {"HINOMI_HOME": str(self.home / name)}
        settings = [f"{key}={value}" for key, value in environment.items() - os.environ.items()]
        # The last --host counts, so that a test never listens beyond loopback.
        words = ["env", *settings, *HINOMI, *command, "--host=127.0.0.1", f"--port={self.port}"]
        log = shlex.quote(str(self.folder / "log"))
        return ["sh", "-c", f'exec "$@" >>{log} 2>&1', "sh", *map(str, words)]

    def _keep(self):
        while not self._stopping.wait(0.2):
            for child in self._children:
                child.revive()
        for child in self._children:
            child.ask_to_stop()
        for child in self._children:
            child.reap(GRACE_SECONDS)
