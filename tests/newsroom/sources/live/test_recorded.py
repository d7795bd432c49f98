"""Each reader on replies recorded from its service. The other modules use our own."""

import json

import pytest

from newsroom.posts.models import Post
from newsroom.sources.live.timeline import TimelineReader
from newsroom.sources.models import Source
from tests.mock_services.x import SEARCH

pytestmark = pytest.mark.both_setups


@pytest.fixture
def recorded(shared_data, source):
    Source.objects.update(japanese_only=False)
    return lambda name: (shared_data / "files" / name).read_text()


def stored():
    """How many posts, and how many of them answer or quote another."""
    return Post.objects.count(), Post.objects.exclude(reply_to="").count()


@pytest.mark.parametrize(
    ("service", "name", "expected"),
    [("bluesky", "jetstream-v1-a.jsonl", (17, 8)), ("x", "x-v2-stream-truncated.jsonl", (7, 4))],
    indirect=["service"],
)
def test_a_recorded_stream(run, service, recorded, streaming, texts, name, expected):
    @run
    def story():
        yield streaming
        for line in recorded(name).split("\n")[:-1]:
            service.broadcast(json.loads(line) if line.rstrip().endswith("}") else "garble")
        service.post(1, "おわり")
        yield lambda: "おわり" in texts()

    Post.objects.filter(text="おわり").delete()
    assert stored() == expected


@pytest.mark.parametrize(
    ("service", "name", "expected"),
    [
        ("mastodon", "mastodon-timeline-b.json", (16, 0)),
        ("mastodon", "mastodon-timeline-c.json", (8, 0)),
        ("misskey", "misskey-notes-a.json", (10, 0)),
    ],
    indirect=["service"],
)
def test_a_recorded_timeline(run, service, recorded, state, monkeypatch, name, expected):
    monkeypatch.setattr(TimelineReader, "_due", lambda *_: {})  # the mock knows none of them
    service.refuse(service.page_path, 200, body=json.loads(recorded(name)), times=10_000)

    @run
    def story():
        yield lambda: state().cursor.get("last")

    assert (stored(), state().problem) == (expected, "")


@pytest.mark.parametrize("service", ["x"], indirect=True)
def test_a_recorded_search(run, service, recorded, state):
    Source.objects.update(kind="x-search")
    page = json.loads(recorded("x-v2-paged-a.jsonl"))
    service.refuse(SEARCH, 200, body=page)
    service.refuse(SEARCH, 200, body={"meta": {"result_count": 0}})

    @run
    def story():
        yield lambda: len(service.asked(SEARCH)) > 2

    _first, second, third, *_ = service.asked(SEARCH)
    assert second["next_token"] == page["meta"]["next_token"]
    assert third["since_id"] == page["meta"]["newest_id"]
    assert (stored(), state().problem) == ((100, 29), "")
    assert Post.objects.exclude(author_location="").exists()
