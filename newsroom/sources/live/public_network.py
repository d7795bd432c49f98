"""Keeping an address that someone typed, and its redirects, off private networks."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from newsroom.sources.live.errors import SourceError
from newsroom.sources.models import SourceProblem

# NAT64, and two old forms, carry an IPv4 address in their last 32 bits.
_CARRY_IPV4 = tuple(map(ip_network, ("64:ff9b::/96", "::ffff:0:0/96", "::/96")))


def is_public(text: str) -> bool:
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = IPv4Address(address.packed[-4:])
        elif address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def is_private_host(host: str) -> bool:
    """As far as it shows without a look-up, so that a form can say so at once."""
    try:
        return not is_public(host)
    except ValueError:
        return host == "localhost"


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class PublicOnlyTransport(httpx.AsyncBaseTransport):
    """Connects to the very address that it checked, so a name cannot resolve anew in between."""

    def __init__(self, transport: httpx.AsyncBaseTransport | None = None) -> None:
        # Connections are pooled by address, and one must not serve a name that it never verified.
        unpooled = httpx.Limits(max_keepalive_connections=0)
        self._transport = transport or httpx.AsyncHTTPTransport(limits=unpooled)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode("ascii")
        *others, last = addresses = await resolve(host)
        if not all(map(is_public, addresses)):
            raise SourceError(SourceProblem.PRIVATE, host)
        for address in others:
            try:
                return await self._send(request, host, address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue  # as to an IPv6 address from a network that has no IPv6
        return await self._send(request, host, last)

    async def _send(self, request: httpx.Request, host: str, address: str) -> httpx.Response:
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return await self._transport.handle_async_request(pinned)

    async def aclose(self) -> None:
        await self._transport.aclose()
