"""Editors' open pages, with the same stream and requests as `static/js`."""

import random
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

CSRF = "b" * 32
VERDICT_SECONDS, PRESENCE_SECONDS = 10, 15
KEEP_ALIVE_SECONDS = 15
STREAM_SECONDS = 3600  # after which the server ends one, and a page connects again
FORM = "application/x-www-form-urlencoded"

EVERY_PAGE = ["/alerts/feed/", "/banner/"]
STORIES = ["/incidents/"]

_LISTED = re.compile(rb'<template data-post=\\"(\d+)')

Work = Callable[[], object]


class Browser:
    """Notes how long each named request took. A thread has a connection of its own."""

    def __init__(self, port: int, headers: Mapping[str, str], times: dict[str, list[float]]):
        self._port, self._headers, self._times = port, headers, times
        self._local = threading.local()

    def request(
        self, name: str, path: str, body: str | None = None, headers: Mapping[str, str] = {}
    ) -> str:
        if time.monotonic() > getattr(self._local, "idle_at", 0):  # the server may have hung up
            self._local.connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        sent = {"Content-Type": FORM, **self._headers, **headers}
        started = time.perf_counter()
        self._local.connection.request("GET" if body is None else "POST", path, body, sent)
        response = self._local.connection.getresponse()
        text = response.read().decode()
        self._times[name].append(time.perf_counter() - started)
        self._local.idle_at = time.monotonic() + KEEP_ALIVE_SECONDS
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {text[:200]}")
        return text

    def open_stream(self, addresses: Sequence[str]) -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        query = urlencode({"watch": addresses}, doseq=True)
        connection.request("GET", f"/events/?{query}", headers=self._headers)
        if (response := connection.getresponse()).status != 200:
            raise RuntimeError(f"The event stream answered {response.status}")
        return response


class OpenPage:
    """The stories, or else the lists of cards at `lists`, on which its editor gives verdicts."""

    def __init__(self, browser: Browser, lists: Sequence[str]) -> None:
        self._browser, self._has_cards = browser, bool(lists)
        self._addresses = [*EVERY_PAGE, *([*lists, "/presence/"] if lists else STORIES)]
        self._listed: list[bytes] = []
        self._connect()

    def _connect(self) -> None:
        self._ends_at = time.monotonic() + STREAM_SECONDS
        self._stream = self._browser.open_stream(self._addresses)

    def timers(self) -> list[tuple[float, Work]]:
        with_cards = [(VERDICT_SECONDS, self._verdict), (PRESENCE_SECONDS, self._presence)]
        return [(0, self._read_line), *(with_cards if self._has_cards else [])]

    def _read_line(self) -> None:
        if not (line := self._stream.readline()):
            if time.monotonic() < self._ends_at:
                raise RuntimeError("The event stream has ended early")
            self._connect()
        if b'"status": 200' not in line[:500] and line.startswith(b"data:"):
            raise RuntimeError(f"A watch was refused: {line[:200]!r}")
        self._listed = _LISTED.findall(line) or self._listed

    def _verdict(self) -> None:
        if self._listed:
            fields = {"posts": random.choice(self._listed), "verdict": "lead"}
            self._browser.request("A verdict", "/verdicts/", urlencode(fields))

    def _presence(self) -> None:
        if self._listed:
            self._browser.request(
                "An open post", "/presence/", urlencode({"open": self._listed[0]})
            )


def open_pages(
    port: int, editors: Sequence[tuple[str, list[str]]], times: dict[str, list[float]]
) -> list[tuple[float, Work]]:
    """From sessions and columns. In five, three have posts, one a board, one stories."""
    timers = []
    for number, (session, columns) in enumerate(editors):
        board = [f"/board/feed/?{filters}" for filters in columns]
        lists = [["/posts/"], ["/posts/"], ["/posts/"], board, []][number % 5]
        timers += OpenPage(Browser(port, logged_in(session), times), lists).timers()
    return timers


def logged_in(session: str) -> dict[str, str]:
    return {"Cookie": f"hinomi_session={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}


class Timers:
    """Runs each piece of work at its own pace until the block ends, and then raises any failure."""

    def __init__(self, timers: list[tuple[float, Work]]) -> None:
        self._stopped = threading.Event()
        self._failures: list[Exception] = []
        self._threads = [threading.Thread(target=self._repeat, args=timer) for timer in timers]

    def __enter__(self) -> None:
        for thread in self._threads:
            thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join()
        if self._failures:
            raise self._failures[0]

    def _repeat(self, pause: float, work: Work) -> None:
        due = time.monotonic() + random.uniform(0, pause)
        try:
            while not self._stopped.wait(due - time.monotonic()):
                due = max(due, time.monotonic()) + pause
                work()
        except Exception as error:
            self._failures.append(error)
