import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.posts.events import AuthorGone, Deletion, Edit, Repost, embedded_post
from newsroom.posts.incoming import IncomingPost, InvalidPost, Media
from newsroom.sources.networks import mastodon, mfm, read_record, recognise
from tests.mock_services.records import (
    DID,
    FIRE,
    as_version_2,
    commit,
    note,
    status,
    x_post,
    x_reply,
)

V1 = {
    "id_str": "5",
    "text": "短い…",
    "created_at": "Wed Apr 06 19:13:37 +0000 2011",
    "user": {"screen_name": "witness"},
    "coordinates": {"coordinates": [139.7, 35.6]},
    "extended_tweet": {"full_text": FIRE},
}
SAMPLES = [
    ("X v2", x_reply([x_post(1)])),
    ("X v2", x_reply(x_post(1))),
    ("X v2", x_post(1, author={"username": "witness"})),
    ("X v1.1", V1),
    ("Bluesky", commit(1)),
    ("Bluesky", as_version_2(commit(1), 7)),
    ("Mastodon", status(1)),
    ("Mastodon", {"event": "update", "payload": json.dumps(status(1))}),
    ("Misskey", note(1)),
    ("Misskey", {"type": "channel", "body": {"type": "note", "body": note(1)}}),
]


def read(record, **options):
    return read_record(recognise(record), record, **options)


@pytest.mark.parametrize(("service", "record"), SAMPLES)
def test_each_shape_is_recognised_and_read(service, record):
    assert recognise(record) == service
    [post] = read(record)
    assert (post.text, "witness" in post.author, bool(post.created_at)) == (FIRE, True, True)


@pytest.mark.parametrize(
    "record",
    [
        {"id": "1", "text": FIRE, "created_at": "2026-01-01T00:00:00Z"},
        {"id": "1", "text": FIRE, "author_id": "7", "label": "lead"},
        {"data": [{"text": FIRE}]},
        [status(1)],
    ],
)
def test_our_own_shape_is_left_alone(record):
    assert recognise(record) is None


@pytest.mark.parametrize("word", ["tweet", "post"])
def test_a_long_x_post_arrives_whole_through_a_repost(word):
    original = x_post(1, "短い…", **{f"note_{word}": {"text": "A&amp;B &amp;lt; &copy"}})
    original["attachments"] = {"media_keys": ["3_1", "missing"]}
    repost = x_post(2, "RT…", **{f"referenced_{word}s": [{"type": "retweeted", "id": "1"}]})
    media = [{"media_key": "3_1", "url": "https://pictures.example/1.jpg"}]
    [event] = read(x_reply([repost], media=media, **{f"{word}s": [original]}))
    assert (event.id, event.original_id, event.original.text) == ("2", "1", "A&B &lt; &copy")
    assert event.original.media == (Media("image", "https://pictures.example/1.jpg"),)


def test_an_x_edit_keeps_the_first_id():
    [edit] = read(x_post(9, edit_history_tweet_ids=["1", "9"]))
    assert (type(edit), edit.post.id, edit.post.aliases) == (Edit, "1", ("9",))


def test_a_bad_post_does_not_cost_its_page():
    bad, good = read(x_reply([x_post(1, created_at="yesterday"), x_post(2)]))
    assert ('"created_at"' in str(bad), good.id) == (True, "2")


def test_version_1_gives_its_time_and_position():
    [post] = read(V1)
    assert (post.lat, post.lon) == (35.6, 139.7)
    assert post.created_at == datetime(2011, 4, 6, 19, 13, 37, tzinfo=UTC)


@pytest.mark.parametrize(
    ("record", "events"),
    [
        ({"delete": {"status": {"id_str": "5"}}}, [Deletion("x", "5")]),
        ({"delete": {"favorite": {"tweet_id_str": "5"}}}, []),
        ({"meta": {"result_count": 0}}, []),
        ({"id": "5", "action": "delete", "reason": "protected"}, [Deletion("x", "5")]),
        ({"id": "5", "action": "delete", "reason": "scrub_geo"}, []),
        (
            {"did": DID, "time_us": 1, "account": {"status": "deleted"}},
            [AuthorGone("bluesky", DID)],
        ),
        ({"did": DID, "time_us": 1, "account": {"active": True}}, []),
        (commit(1, collection="app.bsky.feed.like"), []),
    ],
)
def test_deletions_are_distinguished_from_notices(record, events):
    assert read(record) == events


def test_bluesky_links_are_made_whole_by_byte_offsets_and_a_future_time_is_not_believed():
    index = {"byteStart": 11, "byteEnd": 27}
    facets = [{"index": index, "features": [{"uri": "https://example.jp/fire/1"}]}]
    record = commit(1, "火事🔥 example.jp/fi... です", facets=facets, createdAt="2999-01-01T00:00Z")
    [post] = read(record)
    assert post.text == "火事🔥 https://example.jp/fire/1 です"
    assert post.created_at <= datetime.now(UTC)


def test_a_bluesky_post_that_is_only_a_link_card_has_its_title_and_link():
    embed = {"external": {"uri": "https://example.jp/1", "title": "倉庫で火事"}}
    [bare], [worded] = (read(commit(1, text, embed=embed)) for text in ("", "近い"))
    assert (bare.text, worded.text) == ("倉庫で火事\nhttps://example.jp/1", "近い")


def test_a_renote_with_words_is_a_post_of_its_own():
    quoted = {"renoteId": "1", "renote": note(1)}
    [repost], [quote] = read(note(2, None, **quoted)), read(note(3, "本当？", **quoted))
    assert (type(repost), embedded_post(repost).text, quote.text) == (Repost, FIRE, "本当？")


@pytest.mark.parametrize(
    "record", [status(1, visibility="direct"), note(1, visibility="followers")]
)
def test_a_private_post_is_refused(record):
    assert [str(refusal) for refusal in read(record)] == ["the post is not public"]


def test_html_becomes_plain_text():
    html = (
        '<p><a href="x">#<span>火事</span></a> A&amp;B &lt;b&gt;<br>次</p><p><ruby>煙<rp>(</rp>'
        '<rt>けむり</rt></ruby>だ <span class="invisible">https://</span>example.jp</p>'
    )
    assert mastodon.plain_text(html) == "#火事 A&B <b>\n次\n\n煙だ https://example.jp"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$[x2 $[fg.color=f00 火事]だ]", "火事だ"),
        ("<center>**揺れた**:blob_cat:</center><small>少し</small>", "揺れた少し"),
        ("12:30:45に[速報] $[ruby 冠水 かんすい]", "12:30:45に[速報] 冠水"),
        ("?[現場](https://example.jp/a)です", "現場 https://example.jp/a です"),
        ("<plain>**そのまま**</plain> $[x2 閉じない **", "**そのまま** $[x2 閉じない **"),
        ("$[x2 " * 3_000 + "深い" + "]" * 3_000, "深い"),
    ],
    ids=range(6),
)
def test_mfm_becomes_plain_text(markup, text):
    assert mfm.plain_text(markup) == text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_damaged_record_is_read_or_refused_but_never_raises(sample, data):
    service, record = sample[0], json.loads(json.dumps(sample[1]))
    holder = record
    while True:
        key = data.draw(st.sampled_from(list(holder) if type(holder) is dict else [0]))
        if not (type(holder[key]) in (dict, list) and holder[key] and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, 1.5, -1, 10**30, "", "\ud800", [], [1], {}]))
    kinds = IncomingPost | Edit | Repost | InvalidPost
    assert all(isinstance(reading, kinds) for reading in read_record(service, record))


@pytest.mark.parametrize(
    ("name", "posts", "reposts"),
    [
        ("x-v2-paged-a.jsonl", 100, 42),
        ("x-v2-flat-a.jsonl", 25, 11),
        ("x-v2-edited-a.jsonl", 1, 0),
        ("x-v2-compliance.jsonl", 0, 0),
        ("x-v1-a.jsonl", 25, 3),
        ("x-v1-stream-notices.jsonl", 1, 0),
        ("jetstream-v1-a.jsonl", 17, 0),
        ("mastodon-timeline-b.json", 16, 2),
        ("misskey-notes-b.json", 2, 2),
    ],
)
def test_real_samples_give_their_counts(shared_data, name, posts, reposts):
    text = (shared_data / "files" / name).read_text()
    lines = filter(None, text.split("\n"))
    records = json.loads(text) if name.endswith(".json") else map(json.loads, lines)
    events = [event for record in records for event in read(record) if embedded_post(event)]
    assert (len(events), sum(isinstance(event, Repost) for event in events)) == (posts, reposts)


PARENT = "at://did:plc:other/app.bsky.feed.post/9"
REMOTE = {"id": "9", "uri": "https://far.example/notes/8"}


@pytest.mark.parametrize(
    ("record", "parent"),
    [
        (V1 | {"in_reply_to_status_id_str": "9", "quoted_status_id_str": "8"}, "9"),
        (x_reply(x_post(1, referenced_tweets=[{"type": "quoted", "id": "9"}])), "9"),
        (commit(1, reply={"root": {"uri": "at://root"}, "parent": {"uri": PARENT}}), PARENT),
        (commit(1, embed={"record": {"uri": PARENT}}), PARENT),
        (commit(1, embed={"record": {"record": {"uri": PARENT}}, "media": {}}), PARENT),
        (commit(1, embed={"record": {"uri": "at://did:plc:other/app.bsky.graph.list/9"}}), ""),
        (status(1, in_reply_to_id="9"), "town.example/9"),
        (status(1, quote={"state": "accepted", "quoted_status": REMOTE}), REMOTE["uri"]),
        (note(1, replyId="9"), "https://town.example/notes/9"),
        (note(1, renoteId="9", renote=REMOTE), REMOTE["uri"]),
    ],
)
def test_a_reply_or_a_quote_names_its_post(record, parent):
    [post] = read_record(recognise(record), record, server="town.example")
    assert post.reply_to == parent


@pytest.mark.parametrize(
    "record",
    [
        V1 | {"user": {"location": "川口市"}},
        status(1, account={"fields": [{"name": "居住地", "value": "<p>川口市</p>"}]}),
        note(1, user={"username": "witness", "location": "川口市"}),
    ],
)
def test_a_profiles_location_is_kept(record):
    assert [post.author_location for post in read(record)] == ["川口市"]


@pytest.mark.parametrize(
    "record",
    [
        V1 | {"user": {"protected": True}},
        x_reply(x_post(1), users=[{"id": "7", "protected": True}]),
        status(1, visibility="limited"),
        status(1, reblog=status(2, visibility="private")),
        note(1, isHidden=True),
        note(1, user={"username": "witness", "requireSigninToViewContents": True}),
    ],
)
def test_only_what_anyone_can_see_is_read(record):
    assert [str(reading) for reading in read(record)] == ["the post is not public"]
