"""Editors' open pages, sending the same requests as `static/js`, at the same intervals."""

import json
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

CSRF = "b" * 32
POLL = {"HX-Request": "true", "Polling": "true"}
VERDICT_SECONDS = 10
KEEP_ALIVE_SECONDS = 15
DEFERRED = "Poll: told to ask again"
FORM = "application/x-www-form-urlencoded"

_ROW = re.compile(r'data-post="(\d+)"(?: data-stamp="([^"]*)")?')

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
        self._times[name if response.status != 204 else DEFERRED].append(
            time.perf_counter() - started
        )
        self._local.idle_at = time.monotonic() + KEEP_ALIVE_SECONDS
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {text[:200]}")
        return text


class OpenPage:
    """The desk, a board or the incidents: `lists` are the addresses of its lists of cards."""

    def __init__(self, browser: Browser, lists: list[str]) -> None:
        self._browser = browser
        self._held: dict[str, list[str]] = {path: [] for path in lists}
        self._stamps: dict[str, str] = {}
        self._open_reported_at = 0.0

    def timers(self) -> list[tuple[float, Work]]:
        timers = [self._poll(3, "alerts", "/alerts/feed/"), self._poll(5, "banner", "/banner/")]
        if not self._held:
            rows = self._poll(2, "incidents", "/incidents/")
            return [*timers, rows, self._poll(4, "pins", "/incidents/pins/")]
        pause = 1 if len(self._held) == 1 else 2
        timers += [(pause, partial(self._list, path)) for path in self._held]
        return [*timers, (1, self._pulse), (VERDICT_SECONDS, self._verdict)]

    def _poll(self, pause: float, name: str, path: str) -> tuple[float, Work]:
        return pause, lambda: self._browser.request(f"Poll: {name}", path, headers=POLL)

    def _list(self, path: str) -> None:
        held = POLL | {"Held-Posts": ",".join(self._held[path])}
        if html := self._browser.request("Poll: a list", path, headers=held):
            self._held[path] = self._record_cards(html)

    def _pulse(self) -> None:
        if not (ids := self._shown()):
            return
        fields = {"posts": ",".join(ids), "stamps": ",".join(self._stamps[id] for id in ids)}
        if time.monotonic() > self._open_reported_at + 5:
            self._open_reported_at, fields["open"] = time.monotonic(), ids[0]
        self._send("Poll: changed cards", "/pulse/", fields, POLL)

    def _verdict(self) -> None:
        if ids := self._shown():
            self._send(
                "A verdict", "/verdicts/", {"posts": random.choice(ids), "verdict": "lead"}, {}
            )

    def _send(self, name: str, path: str, fields: dict[str, str], headers: dict[str, str]) -> None:
        if answer := self._browser.request(name, path, urlencode(fields), headers):
            self._record_cards("".join(json.loads(answer)["cards"].values()))

    def _shown(self) -> list[str]:
        return list({id: None for ids in self._held.values() for id in ids})

    def _record_cards(self, html: str) -> list[str]:
        rows = _ROW.findall(html)
        self._stamps |= {id: stamp for id, stamp in rows if stamp}
        return [id for id, _stamp in rows]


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
