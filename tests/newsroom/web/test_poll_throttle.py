import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.http import HttpResponse
from django.urls import reverse

from newsroom.web import poll_throttle
from tests.running_desk import eventually


class Server:
    """Each request stays in its view until it is let go."""

    def __init__(self, rf, pool):
        self._rf, self._pool = rf, pool
        self.middleware = poll_throttle.PollThrottleMiddleware(self._view)
        self.entered, self.leaving = [], threading.Semaphore(0)

    def _view(self, request):
        self.entered.append(request.path)
        self.leaving.acquire()
        return HttpResponse()

    def click(self, path):
        answer = self._pool.submit(self.middleware, self._rf.get(path))
        eventually(lambda: path in self.entered, pause=0.01)
        return answer

    def poll(self, path):
        return self._pool.submit(self.middleware, self._rf.get(path, headers={"Polling": "true"}))

    def await_state(self, entered, waiting):
        state = (entered, waiting)
        eventually(lambda: (self.entered, self.middleware._waiting) == state, pause=0.01)


@pytest.fixture
def server(rf, monkeypatch):
    monkeypatch.setattr(poll_throttle, "TURN_SECONDS", 600)
    monkeypatch.setattr(poll_throttle, "LONGEST_WAIT_SECONDS", 600)
    with ThreadPoolExecutor(8) as pool:
        yield (server := Server(rf, pool))
        server.leaving.release(8)


def test_polls_wait_for_clicks_and_for_each_other(server):
    server.click("/page")
    polls = [server.poll("/poll"), server.poll("/poll")]
    server.await_state(["/page"], waiting=2)
    server.leaving.release()
    server.await_state(["/page", "/poll"], waiting=1)
    server.click("/verdict")
    server.leaving.release(3)
    assert [poll.result().status_code for poll in polls] == [200, 200]


def test_a_poll_too_many_is_told_to_ask_again(server, monkeypatch):
    monkeypatch.setattr(poll_throttle, "MOST_WAITING", 1)
    server.click("/page")
    server.poll("/first")
    server.await_state(["/page"], waiting=1)
    assert server.poll("/second").result().status_code == 204


def test_the_poll_for_alerts_never_waits(server):
    server.click("/page")
    server.poll(reverse("alerts:feed"))
    server.await_state(["/page", reverse("alerts:feed")], waiting=0)


@pytest.mark.parametrize("limit", ["TURN_SECONDS", "LONGEST_WAIT_SECONDS"])
def test_a_slow_request_does_not_hold_up_the_polls(server, monkeypatch, limit):
    monkeypatch.setattr(poll_throttle, limit, 0.05)
    server.click("/slow")
    server.poll("/poll")
    server.await_state(["/slow", "/poll"], waiting=0)


def test_nor_does_a_sender_of_posts(server):
    server.click("/api/v1/posts/")
    server.poll("/poll")
    server.await_state(["/api/v1/posts/", "/poll"], waiting=0)
