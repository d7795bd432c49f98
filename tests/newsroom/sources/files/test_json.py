import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.formats import unpacking
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.sources.files import json_values
from newsroom.sources.files.fields import recognised
from newsroom.sources.networks import recognise
from newsroom.sources.records import OWN_KEYS, post_from_record

GOOD = '{"id": 1441638296296194049, "text": "火事だ"}'.encode()
SENTENCE = '{"text": "駅前のビルから黒い煙が出てる。消防車も来た"}'.encode()


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n",
        b"\n" + GOOD,
        gzip.compress(GOOD),
        GOOD.decode().encode("utf-16"),
        GOOD.decode().encode("cp932"),
        b"[%s]" % GOOD,
        b'{"posts": [%s]}' % GOOD,
        b"```json\n[\n%s\n]\n```" % GOOD,
        json.dumps(json.loads(GOOD), indent=2).encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == [IncomingPost("火事だ", id="1441638296296194049")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a', "not JSON"),
        (b"[1]", "expected an object"),
        (b'{"message": "Too many requests"}', '"text" is missing'),
        (b'{"text": 5}', '"text" must be a string, not 5'),
        (b'{"text": " "}', '"text" is empty'),
        (b'{"text": "a", "id": 1.44164E+18}', '"id" must be a string'),
        (b'{"text": "a", "created_at": "01/02/2024"}', '"created_at" is "01/02/2024"'),
        (b'{"text": "a", "created_at": "9999-12-31T23:00:00Z"}', '"created_at"'),
        (b'{"text": "a", "label": "yes"}', "use lead, relay, noise"),
        pytest.param(b'{"text": "%s"}' % (b"a" * 30_001), "the limit is 30,000", id="long"),
        pytest.param(b"[" * 100_000, "nested more than 100", id="very deep"),
        pytest.param(b"[" * 101 + b"]" * 101, "nested more than 100", id="deep"),
        pytest.param(GOOD[:-3], "do not fit the file's encoding", id="half a character"),
    ],
)
def test_a_bad_line_is_named_and_its_neighbours_are_kept(read, line, cause):
    before, rejected, after = read(b"\n".join([SENTENCE, line, SENTENCE]))
    assert before.text == after.text == "駅前のビルから黒い煙が出てる。消防車も来た"
    assert rejected.where.number == 2
    assert cause in rejected.cause


def test_an_endless_line_is_skipped(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_LINE_LENGTH", 100)
    rejected, post = read(b"x" * 1000 + b"\n" + GOOD)
    assert (str(rejected), post.text) == ("line 1: longer than 100 characters", "火事だ")


def test_a_cut_off_gzip_file_gives_what_it_has(read):
    whole = gzip.compress(b"".join(b'{"text": "%d"}\n' % number for number in range(5000)))
    *posts, last = read(whole[: len(whole) // 2])
    assert [post.text for post in posts] == [str(number) for number in range(len(posts))] != []
    assert str(last) == f"line {len(posts) + 1}: The gzip file is cut off or damaged from here on."


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("chunk", [1, 7, 50])
def test_an_array_is_read_piece_by_piece(read, monkeypatch, indent, chunk):
    monkeypatch.setattr(json_values, "CHUNK_LENGTH", chunk)
    texts = [f'🔥 "{number}" ]}},\n' for number in range(30)]
    records = [{"text": text, "sensitive": False, "lat": -1.5e-3} for text in texts]
    assert [post.text for post in read(json.dumps(records, indent=indent))] == texts


def test_a_cut_off_array_gives_what_it_has(read):
    post, rejected = read(b'[\n%s,\n{"text": "ab' % GOOD)
    assert post.text == "火事だ"
    assert str(rejected).startswith("line 3, item 2: not JSON: it is cut off")


def test_a_first_line_that_is_cut_off_costs_only_itself(read):
    rejected, post = read(b'{"id": "1", "text":\n' + GOOD)
    assert (rejected.where.number, post.text) == (1, "火事だ")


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


def test_the_keys_that_are_read_without_trying_other_shapes_mean_the_same_there():
    record = dict.fromkeys(OWN_KEYS, "1")
    assert recognise(record) is None
    for key in OWN_KEYS:
        assert dict(recognised([key])) == {key: 0}
