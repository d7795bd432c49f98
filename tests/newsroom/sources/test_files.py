import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources import files
from newsroom.sources.files import Rejected, read_posts
from newsroom.sources.records import post_from_record

GOOD = '{"id": 1441638296296194049, "text": "火事だ"}'.encode()


@pytest.fixture
def read(tmp_path):
    def read_bytes(content, **options):
        (tmp_path / "posts").write_bytes(content)
        return list(read_posts(tmp_path / "posts", **options))

    return read_bytes


@pytest.mark.parametrize(
    "content", [GOOD, b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n", b"\n" + GOOD, gzip.compress(GOOD)]
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == [IncomingPost("火事だ", id="1441638296296194049")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a', "not JSON"),
        (b"[1]", "expected an object"),
        (b'{"body": "a"}', '"text" is missing'),
        (b'{"text": 5}', '"text" must be a string, not 5'),
        (b'{"text": " "}', '"text" is empty'),
        (b'{"text": "a", "id": 1.44164E+18}', '"id" must be a string'),
        (b'{"text": "a", "created_at": "01/02/2024"}', '"created_at" is "01/02/2024"'),
        (b'{"text": "a", "created_at": "9999-12-31T23:00:00Z"}', '"created_at"'),
        (b'{"text": "a", "label": "yes"}', "use lead, relay, noise"),
        pytest.param(b'{"text": "%s"}' % (b"a" * 30_001), "the limit is 30,000", id="long"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        ('{"text": "火事"}'.encode("cp932"), "not UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_its_neighbours_are_kept(read, line, cause):
    before, rejected, after = read(b"\n".join([GOOD, line, GOOD]))
    assert before.text == after.text == "火事だ"
    assert rejected.line == 2
    assert cause in rejected.cause


def test_an_endless_line_is_skipped(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 100)
    rejected, post = read(b"x" * 1000 + b"\n" + GOOD)
    assert (rejected.line, post.text) == (1, "火事だ")


def test_a_cut_off_gzip_file_gives_what_it_has(read):
    whole = gzip.compress(b"".join(b'{"text": "%d"}\n' % number for number in range(5000)))
    *posts, last = read(whole[: len(whole) // 2])
    assert [post.text for post in posts] == [str(number) for number in range(len(posts))] != []
    assert last == Rejected(len(posts) + 1, "the gzip file is cut off or damaged from here on")


def test_a_time_without_a_zone_is_the_desks():
    post = post_from_record({"text": "a", "created_at": "2026-03-01 09:00"})
    assert post.created_at == datetime(2026, 3, 1, tzinfo=UTC)


def test_a_missing_id_follows_from_author_time_and_text():
    ids = [post_from_record({"text": "地震", "author": name}).id for name in ("a", "a", "b")]
    assert ids[0] == ids[1] != ids[2]


def test_foreign_labels_can_be_ignored(read):
    assert read(b'{"text": "a", "label": 1}', labels=False)[0].text == "a"


values = st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)
keys = st.sampled_from(["text", "id", "created_at", "author", "url", "label", "network"])


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(keys, values))
def test_any_record_is_read_as_written_or_refused(record):
    try:
        post = post_from_record(json.loads(json.dumps(record)))
    except InvalidPost:
        return
    assert post.text == record["text"]
    assert post.id
