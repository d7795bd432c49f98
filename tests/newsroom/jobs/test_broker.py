import signal

import pytest
from kombu import Connection

from tests.servers import Redis, on_servers


@pytest.fixture
def redis(tmp_path):
    if not on_servers():
        pytest.skip("needs `make test-servers`")
    server = Redis(tmp_path / "redis")
    server.user = None
    server.start()
    yield server
    server.stop()


@pytest.mark.both_setups
def test_a_task_that_ends_while_redis_is_away_leaves_room_for_the_next(redis, settings):
    options = settings.CELERY_BROKER_TRANSPORT_OPTIONS
    with Connection(redis.url, transport_options=options) as connection:
        queue = connection.SimpleQueue("scoring")
        queue.consumer.qos(prefetch_count=settings.CELERY_WORKER_PREFETCH_MULTIPLIER)
        queue.put("look now")
        nudge = queue.get(timeout=30)
        assert not queue.channel.qos.can_consume()
        redis.stop(signal.SIGKILL)
        nudge.ack()
        redis.start()
        assert queue.channel.qos.can_consume()
