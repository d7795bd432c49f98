"""The real runner against mock services, with its pauses recorded and cut short."""

import asyncio
import time
from contextlib import closing, suppress

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from newsroom.posts.models import Post
from newsroom.sources.live import buffer, errors, recheck, runner
from newsroom.sources.models import Source
from tests.mock_services.bluesky import MockBluesky, MockBlueskyV2
from tests.mock_services.fediverse import MockMastodon, MockMisskey
from tests.mock_services.service import TOKEN
from tests.mock_services.x import MockX
from tests.running_desk import PATIENCE

MOCKS = {
    "bluesky": MockBluesky,
    "bluesky-v2": MockBlueskyV2,
    "mastodon": MockMastodon,
    "misskey": MockMisskey,
    "x": MockX,
}


@pytest.fixture(params=MOCKS)
def service(request):
    """Each service in turn. To choose, parametrize it indirectly."""
    with closing(MOCKS[request.param]()) as mock:
        yield mock


@pytest.fixture
def source(db, service):
    source = Source.objects.create(
        kind=service.kind,
        name="watched",
        address=service.address,
        token="" if service.kind == "bluesky" else TOKEN,
        rule_tag="hinomi-test",
        enabled=True,
    )
    if source.is_x:
        source.rules.create(value="火事 lang:ja")
    return source


@pytest.fixture
def waits(monkeypatch):
    asked = []

    async def wait(seconds):
        asked.append(seconds)
        await asyncio.sleep(0.03)

    monkeypatch.setattr(errors, "wait", wait)
    return asked


@pytest.fixture
def run(source, waits, monkeypatch):
    """Runs a story while the sources are read. Each condition that it yields is waited for."""
    monkeypatch.setattr(runner, "ROUND_SECONDS", 0.03)
    monkeypatch.setattr(buffer, "STORE_SECONDS", 0.02)
    monkeypatch.setattr(buffer, "STATUS_SECONDS", 0.1)
    monkeypatch.setattr(recheck, "IDLE_SECONDS", 0)

    async def keep_reading(sources):
        try:
            while True:
                await sources.read()
        finally:
            await sources.stop()

    async def play(story):
        reading = asyncio.create_task(keep_reading(runner.Runner()))
        try:
            while condition := await sync_to_async(next)(story, None):
                deadline = time.monotonic() + PATIENCE
                while not await sync_to_async(lambda met=condition: bool(met()))():
                    assert time.monotonic() < deadline, f"Gave up at {condition.__code__}"
                    await asyncio.sleep(0.02)
        finally:
            reading.cancel()
            with suppress(asyncio.CancelledError):
                await reading

    return lambda story: async_to_sync(play)(story())


@pytest.fixture
def texts(db):
    return lambda: sorted(Post.objects.present().values_list("text", flat=True))


@pytest.fixture
def state(source):
    return lambda: Source.objects.get(id=source.id)


@pytest.fixture
def streaming(service, state):
    """Whether a post published now would be sent."""
    return lambda: (
        service.streams and getattr(service, "channel", True) and state().state == "reading"
    )
