"""Where the web server listens."""

import json
import socket
from argparse import ArgumentParser
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any


class AddressError(Exception):
    pass


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
    parser.add_argument(
        "--host", type=ip_address, default="127.0.0.1", metavar="IP", help="default: 127.0.0.1"
    )


@dataclass(frozen=True, slots=True)
class Address:
    host: IPv4Address | IPv6Address
    port: int

    @property
    def netloc(self) -> str:
        """How this machine reaches the server."""
        if self.host.version == 6:
            return f"[{'::1' if self.host.is_unspecified else self.host}]:{self.port}"
        return f"{'127.0.0.1' if self.host.is_unspecified else self.host}:{self.port}"

    def require_free(self) -> None:
        """The web server would silently share a port with another desk."""
        if not 0 < self.port < 65536:
            raise AddressError("--port must be between 1 and 65535.")
        family = socket.AF_INET6 if self.host.version == 6 else socket.AF_INET
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((str(self.host), self.port))
        except OSError as error:
            raise AddressError(
                f"Cannot listen on {self.netloc} ({error.strerror}). Choose another with --port."
            ) from error

    def is_serving(self) -> bool:
        return bool(self.health())

    def health(self) -> dict[str, Any]:
        """What `/healthz` says. Empty until pages are served."""
        connection = HTTPConnection(self.netloc, timeout=2)
        try:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            response = connection.getresponse()
            return json.load(response) if response.status == 200 else {}
        except (OSError, HTTPException):
            return {}
        finally:
            connection.close()
