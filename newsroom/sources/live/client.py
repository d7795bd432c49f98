"""HTTP and WebSocket calls that fail only with `SourceError`, and never show the token."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError, seconds_to_reset
from newsroom.sources.models import SourceProblem

TIMEOUT_SECONDS = 20
PING_SECONDS = 20
MAX_REDIRECTS = 5
MAX_MESSAGE_BYTES = 16 * 2**20  # a full page of long posts is about a tenth of this

# At its debug level the library logs each request's address and headers, token included.
_SILENT_LOGGER = logging.Logger("websockets", logging.CRITICAL + 1)


# What a reply says of its version, and the header that asks whether that is still the latest.
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class TooLarge(SourceError):
    def __init__(self, limit: int) -> None:
        super().__init__(SourceProblem.SERVER_ERROR, f"> {limit // 2**20} MiB")


@dataclass(frozen=True, slots=True)
class Download:
    body: bytes
    charset: str
    validators: dict[str, str]  # the headers that make the next request conditional


class ServiceClient:
    """One source's client. With a token it follows no redirect, so no other host gets that."""

    def __init__(
        self, token: str, *, bearer: bool, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._token = token
        self._headers = {"Authorization": f"Bearer {token}"} if token and bearer else {}
        self._client = httpx.AsyncClient(
            headers=self._headers | {"User-Agent": "Hinomi"},
            timeout=TIMEOUT_SECONDS,
            transport=transport,
        )
        self._rate_limited: dict[str, httpx.Headers] = {}  # by URL, the last reply's headers

    async def close(self) -> None:
        await self._client.aclose()

    def redact(self, text: str) -> str:
        for secret in (self._token, quote_plus(self._token)) if self._token else ():
            text = text.replace(secret, "[token]")
        return text

    async def call(self, method: str, url: str, **options: Any) -> Any:
        """The decoded reply. Waits first if the last one said that no calls are left."""
        if headers := self._rate_limited.pop(url, None):
            await errors.wait(seconds_to_reset(headers) + 1)
        async with self._reply(method, url, **options) as reply:
            if "0" in map(reply.headers.get, ("x-rate-limit-remaining", "x-ratelimit-remaining")):
                self._rate_limited[url] = reply.headers
            body = await _body(reply)
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            truncated = "json" in reply.headers.get("content-type", "")
            raise SourceError(
                SourceProblem.DROPPED if truncated else SourceProblem.WRONG_ADDRESS
            ) from None

    async def download(
        self, url: str, limit: int, validators: dict[str, str] | None = None
    ) -> Download | None:
        """A public file of up to `limit` bytes. None if it has not changed since `validators`."""
        with self._translate_errors():
            async with asyncio.timeout(TIMEOUT_SECONDS):  # or a server could drip it for ever
                # httpx would read each redirect's body, however long.
                for _ in range(MAX_REDIRECTS + 1):
                    async with self._client.stream("GET", url, headers=validators) as reply:
                        if self._token or not reply.next_request:
                            return await self._downloaded(reply, limit)
                        url = str(reply.next_request.url)
        raise SourceError(SourceProblem.WRONG_ADDRESS, f"> {MAX_REDIRECTS} redirects")

    async def _downloaded(self, reply: httpx.Response, limit: int) -> Download | None:
        if reply.status_code == httpx.codes.NOT_MODIFIED:
            return None
        if not reply.is_success:
            raise self._status_error(reply.status_code, dict(reply.headers), b"")
        validators = {
            asking: value
            for header, asking in _VALIDATORS.items()
            if (value := reply.headers.get(header)) and value.isascii() and value.isprintable()
        }
        return Download(await _body(reply, limit), reply.charset_encoding or "", validators)

    @asynccontextmanager
    async def lines(
        self, url: str, params: dict[str, str], *, stall_seconds: float
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        timeout = httpx.Timeout(TIMEOUT_SECONDS, read=stall_seconds)
        async with self._reply("GET", url, params=params, timeout=timeout) as reply:
            yield _lines(reply)

    @asynccontextmanager
    async def socket(self, url: str) -> AsyncIterator[ClientConnection]:
        with self._translate_errors():
            async with connect(
                url.replace("http", "ws", 1) if url.startswith("http") else url,
                additional_headers=self._headers,
                user_agent_header="Hinomi",
                open_timeout=TIMEOUT_SECONDS,
                ping_interval=PING_SECONDS,
                ping_timeout=PING_SECONDS,
                close_timeout=1,
                max_size=MAX_MESSAGE_BYTES,
                logger=_SILENT_LOGGER,
            ) as socket:
                yield socket

    @asynccontextmanager
    async def _reply(self, method: str, url: str, **options: Any) -> AsyncIterator[httpx.Response]:
        with self._translate_errors():
            async with self._client.stream(method, url, **options) as reply:
                if not reply.is_success:
                    raise self._status_error(
                        reply.status_code, dict(reply.headers), await _body(reply)
                    )
                yield reply

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Exceptions are not chained, since a library's exception may quote the request."""
        try:
            yield
        except InvalidStatus as error:
            reply = error.response
            headers = {name.lower(): value for name, value in reply.headers.raw_items()}
            raise self._status_error(reply.status_code, headers, bytes(reply.body or b"")) from None
        except ConnectionClosed as error:
            no_pong = error.sent and error.sent.code == 1011 and not error.rcvd
            raise SourceError(SourceProblem.STALLED if no_pong else SourceProblem.DROPPED) from None
        except (httpx.ReadTimeout, TimeoutError):
            raise SourceError(SourceProblem.STALLED) from None
        except (httpx.ReadError, httpx.RemoteProtocolError, httpx.DecodingError):
            raise SourceError(SourceProblem.DROPPED) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, InvalidURI):
            raise SourceError(SourceProblem.WRONG_ADDRESS) from None
        except (httpx.HTTPError, WebSocketException, OSError) as error:
            raise SourceError(SourceProblem.UNREACHABLE, self.redact(str(error))) from None

    def _status_error(self, status: int, headers: dict[str, str], body: bytes) -> SourceError:
        if b"TooManyConnections" in body:
            return SourceError(SourceProblem.IN_USE)
        message = self.redact(_error_message(body))
        if b"problems/usage-capped" in body:  # a 429 like any rate limit
            return SourceError(SourceProblem.USAGE_CAPPED, message)
        return SourceError.from_reply(status, headers, message)


async def _body(reply: httpx.Response, limit: int | None = None) -> bytes:
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        _check_size(body, limit)
    return bytes(body)


async def _lines(reply: httpx.Response) -> AsyncIterator[bytes]:
    """Whole lines only. `aiter_lines` would also break at a U+2028 inside a post."""
    unfinished = bytearray()
    async for chunk in reply.aiter_bytes():
        unfinished += chunk
        _check_size(unfinished)
        if b"\n" in chunk:
            *lines, unfinished = unfinished.split(b"\n")
            for line in lines:
                yield bytes(line.strip())


def _check_size(message: bytearray, limit: int | None = None) -> None:
    if len(message) > (limit := limit or MAX_MESSAGE_BYTES):
        raise TooLarge(limit)


def _error_message(body: bytes) -> str:
    """The service's error message, under whichever key it uses."""
    try:
        match json.loads(body):
            case {"error": {"code": str(code), "message": str(message)}}:
                return f"{code}: {message}"
            case (
                {"errors": [{"message": str(message)}, *_]}
                | {"detail": str(message)}
                | {"error": str(message) | {"message": str(message)}}
            ):
                return message
    except (ValueError, RecursionError):
        pass
    return ""
