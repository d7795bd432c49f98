from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection


@pytest.fixture
def channel(tmp_path):
    options = {"folder": str(tmp_path)}
    with Connection(transport="newsroom.jobs.transport:Transport", transport_options=options) as c:
        yield c.channel()


def test_racing_readers_get_each_message_once_and_whole(channel):
    def write():
        for number in range(300):
            channel._put("q", {"number": number, "padding": "x" * 20_000})

    def read():
        numbers = []
        while not writer.done() or channel._size("q"):
            try:
                numbers.append(channel._get("q")["number"])
            except Empty:
                continue
        return numbers

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        readers = [pool.submit(read) for _ in range(3)]
    assert sorted(number for reader in readers for number in reader.result()) == list(range(300))


def test_a_damaged_message_is_skipped(channel, tmp_path):
    channel._put("q", {"number": 1})
    (tmp_path / "q" / "0.json").write_text('{"numb')
    assert channel._get("q") == {"number": 1}
    assert channel._size("q") == 0
