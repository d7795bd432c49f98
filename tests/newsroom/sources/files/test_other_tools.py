"""The files of research tools and browser extensions, and the services' archives."""

import csv
import gzip
import io
import json
import zipfile
from datetime import UTC, datetime

import pytest

from newsroom.formats.unpacking import UnreadableFile
from newsroom.posts.models import Post
from newsroom.sources.files import json_values

WHEN = datetime(2024, 1, 5, 0, 3, tzinfo=UTC)
ID = str((int(WHEN.timestamp() * 1000) - 1_288_834_974_657 << 22) + 7)
LINK, PICTURE = f"https://x.com/taro/status/{ID}", "https://pbs.example/1.jpg"
TEXT, ESCAPED = "火事 & 停電", "火事 &amp; 停電"
V1 = {"id_str": ID, "created_at": "Fri Jan 05 00:03:00 +0000 2024", "full_text": ESCAPED}
V1 |= {"entities": {"media": [{"media_url_https": PICTURE}]}, "in_reply_to_status_id_str": "9"}
ARCHIVED = {"tweet": V1 | {"retweet_count": "3"}}
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"

ROWS = [
    {"id": ID, "timestamp": "2024-01-05 00:03:00", "body": ESCAPED, "author": "taro"}
    | {"images": PICTURE, "retweet_count": 3, "in_reply_to": "9"},
    {"Tweet ID": ID, "Date": "2024-01-05", "Content": ESCAPED, "Screen Name": "@taro"}
    | {"photos": f"['{PICTURE}']", "Retweets": 3, "in_reply_to_status_id": "9"},
    {"投稿URL": LINK, "本文": ESCAPED, "画像": PICTURE, "リポスト数": 3, "返信先ID": "9"},
    {"id": "1.74306E+18", "link": LINK, "createdAt": "2024-01-04 19:03", "text": ESCAPED}
    | {"media": f"https://t.co/a {PICTURE}", "retweetCount": 3, "inReplyToId": "9"},
]


def as_csv(record):
    csv.writer(content := io.StringIO()).writerows([record, record.values()])
    return content.getvalue()


def script(name, items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=1)}"


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def x_archive(folder=""):
    secret = [{"tweet": V1 | {"id_str": "2", "full_text": "内緒"}}]
    private = ("direct-messages", "twitter-circle-tweet", "deleted-tweets", "like")
    return zipped(
        {f"{folder}data/{name}.js": script("tweets", secret) for name in private}
        | {f"{folder}data/manifest.js": 'window.__THAR_CONFIG = {"userInfo": {"userName" : "taro"'}
        | {f"{folder}data/tweets.js": script("tweets", [])}
        | {f"{folder}data/tweets-part1.js": script("tweets", [ARCHIVED])}
    )


USER = {"user": {"screen_name": "taro"}, "retweet_count": 3}
PAGE = {"rest_id": ID, "legacy": V1 | {"retweet_count": 3}}
PAGE |= {"core": {"user_results": {"result": {"core": {"screen_name": "taro"}}}}}
SAME_POST = {
    **{f"table {number}": as_csv(row) for number, row in enumerate(ROWS)},
    **{f"JSON {number}": json.dumps(row) for number, row in enumerate(ROWS[:3])},
    "nested": json.dumps(ROWS[1] | {"Screen Name": None, "user": {"screen_name": "taro"}}),
    "archive": x_archive(),
    "archive in a folder": gzip.compress(x_archive("twitter-2024/")),
    "monthly file": f"Grailbird.data.tweets_2024_01 = \n {json.dumps([V1 | USER], indent=1)}",
    "old archive": zipped(
        {"data/js/tweets/2024_01.js": f"Grailbird.data.t = {json.dumps([V1 | USER])}"}
    ),
    "script": f"var tweets = {json.dumps([V1 | USER])};\n",
    "Zeeschuimer": json.dumps({"source_platform": "twitter.com", "data": PAGE}),
    "Zeeschuimer, limited": json.dumps({"source_platform": "x.com", "data": {"tweet": PAGE}}),
}


@pytest.mark.parametrize("tool", SAME_POST)
def test_a_post_is_the_same_whichever_tool_saved_it(read, tool):
    [post] = read(SAME_POST[tool])
    assert (post.network, post.id, post.created_at, post.url) == ("x", ID, WHEN, LINK)
    assert (post.text, post.author, post.repost_count, post.reply_to) == (TEXT, "taro", 3, "9")
    assert [item.url for item in post.media] == [PICTURE]


@pytest.mark.parametrize(
    "row",
    [
        {"date": "2024-01-05 00:03", "unix_time": 1704412980},
        {"created_at": "2024-01-05 00:03", "timestamp": "1704412980000"},
        {"Date (UTC)": "2024-01-05 0:03"},
    ],
)
def test_a_row_that_tells_its_zone_is_not_taken_for_local(read, row):
    row = row | {"text": "火事"}
    assert read(as_csv(row))[0].created_at == read(json.dumps(row))[0].created_at == WHEN


def activity(to=PUBLIC):
    note = {"id": "https://m.example/users/a/statuses/1", "type": "Note", "to": [to]}
    note |= {
        "content": f"<p>{ESCAPED}</p>",
        "published": WHEN.isoformat(),
        "inReplyTo": "https://p",
    }
    return {"type": "Create", "object": note}


def outbox(*items):
    return json.dumps({"@context": "x", "orderedItems": items, "type": "OrderedCollection"})


VIEW = {"uri": "at://did:plc:a/app.bsky.feed.post/3k", "author": {"handle": "a.example"}}
VIEW |= {
    "record": {
        "text": TEXT,
        "createdAt": WHEN.isoformat(),
        "reply": {"parent": {"uri": "at://did:plc:b/app.bsky.feed.post/3j"}},
    }
}
NOTE = {"id": "a5", "text": f"$[x2 {TEXT}]", "createdAt": WHEN.isoformat(), "replyId": "a4"}
NOTE |= {"cw": None, "visibility": "public"}


@pytest.mark.parametrize(
    ("network", "content"),
    [
        ("bluesky", json.dumps({"posts": [VIEW], "cursor": "1"})),
        ("bluesky", json.dumps({"feed": [{"post": VIEW}]})),
        ("bluesky", json.dumps({"thread": {"post": VIEW, "replies": [{"blocked": True}]}})),
        ("mastodon", outbox(activity())),
        ("mastodon", zipped({"outbox.json": outbox(activity()), "likes.json": "{}"})),
        ("misskey", json.dumps([NOTE])),
    ],
)
def test_the_other_services_files_are_read(read, network, content):
    [post] = read(content)
    assert (post.network, post.text, post.created_at) == (network, TEXT, WHEN)
    assert post.reply_to


def test_an_outbox_need_not_fit_in_memory(read, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_LINE_LENGTH", 500)
    monkeypatch.setattr(json_values, "CHUNK_LENGTH", 7)
    assert [post.text for post in read(outbox(*[activity()] * 20))] == [TEXT] * 20


@pytest.mark.parametrize(
    "record",
    [
        NOTE | {"visibility": "specified"},
        activity("https://m.example/users/a/followers"),
        V1 | {"user": {"protected": True}},
        V1 | {"recipient_id": 5},
        PAGE | {"trusted_friends_info_result": {}},
        {"text": "内緒", "visibility": "direct"},
        {"本文": "内緒", "公開範囲": "フォロワーのみ"},
        {"tweet": "内緒", "user.protected": "TRUE"},
    ],
)
def test_what_is_not_public_is_refused(read, record):
    is_flat = all(isinstance(value, str) for value in record.values())
    for content in [json.dumps(record), *([as_csv(record)] if is_flat else [])]:
        assert [rejected.cause for rejected in read(content)] == ["the post is not public"]


@pytest.mark.parametrize(
    "content",
    [
        script("direct_messages", [{"text": "内緒"}]),
        script("twitter_circle_tweet", [ARCHIVED]),
        zipped({"data/direct-messages.js": script("direct_messages", [{"text": "内緒"}])}),
        x_archive()[:-30],
        '<div class="post">\n<p>火事だ</p>\n</div>',
        "<rss>\n<item>\n<title>火事だ</title>",
        "import json\n\ndef main():\n    print('火事')\n",
        "function show(post) {\n  alert(post.text);\n}\n",
        "- id: 1\n  text: 火事だ\n- id: 2\n  text: 停電\n",
        "INSERT INTO posts VALUES\n(1, '火事だ'),\n(2, '停電');",
        '保存した投稿\n[\n {\n  "text": "火事だ"\n }\n]',
    ],
)
def test_code_markup_and_private_parts_are_not_taken_for_posts(read, content):
    with pytest.raises(UnreadableFile):
        read(content)


def test_an_archive_that_unpacks_too_far_is_refused(read):
    with pytest.raises(UnreadableFile, match="500 times"):
        read(zipped({"data/tweets.js": " " * 40 * 2**20}))


def test_a_typed_repost_counts_towards_its_original_and_is_no_post(ingest):
    rows = [
        "hana,RT @taro: 駅前のビルから黒い煙が出…",
        "taro,駅前のビルから黒い煙が出てる",
        "jiro,RT @x: 停電",
    ]
    counts, _said = ingest("screen_name,text\n" + "\n".join(rows))
    assert counts == {"read": 3, "stored": 1, "duplicate": 1, "rejected": 1}
    ingest(
        script("tweets", [{"tweet": V1 | {"full_text": "RT @taro: 駅前のビルから黒い煙が出てる"}}])
    )
    assert list(Post.objects.values_list("author", "repost_count")) == [("taro", 2)]


def test_a_repost_that_names_its_original_brings_it(ingest):
    ingest(f"tweet_id,text,retweeted_status_id\n{ID}1,RT @taro: {ESCAPED},{ID}")
    stored = Post.objects.values_list("external_id", "author", "text", "created_at")
    assert list(stored) == [(ID, "taro", TEXT, WHEN)]


def test_a_long_post_in_an_archive_gets_its_whole_text(read):
    whole = "駅前の火事 & 停電について、見たことを順に書きます。" * 20
    cut = f"@hana {whole[:130].replace('&', '&amp;')}… https://t.co/a"
    posts = [
        V1 | {"full_text": cut},
        V1 | {"id_str": "2", "full_text": "別の投稿…"},
        V1 | {"id_str": "3", "full_text": cut, "created_at": "Sat Jan 06 00:03:00 +0000 2024"},
    ]
    note = {"noteTweetId": "5", "createdAt": "2024-01-05T00:02:59.000Z", "core": {"text": whole}}
    files = {
        "data/tweets.js": script("tweets", [{"tweet": post} for post in posts]),
        "data/note-tweet.js": script("note_tweet", [{"noteTweet": note}, {"noteTweet": {}}]),
    }
    texts = [post.text for post in read(zipped(files))]
    assert texts == [whole, "別の投稿…", cut.replace("&amp;", "&")]


def test_the_archive_of_an_account_that_was_last_protected_is_refused(read):
    def archive(*actions):
        history = [
            {"protectedHistory": {"protectedAt": f"2024-0{9 - age}-01T00:00:00Z", "action": action}}
            for age, action in enumerate(actions)
        ]
        return zipped(
            {
                "data/tweets.js": script("tweets", [ARCHIVED]),
                "data/protected-history.js": script("protected_history", history),
            }
        )

    assert len(read(archive())) == len(read(archive("Unprotect", "Protect"))) == 1
    with pytest.raises(UnreadableFile, match="protected"):
        read(archive("Protect", "Unprotect"))


@pytest.mark.parametrize(
    "frame",
    [
        {"text": {"0": "火事", "1": "停電"}, "date": {"0": 1704412980000, "1": None}},
        {"0": {"text": "火事", "date": 1704412980000}, "1": {"text": "停電"}},
        {"columns": ["text", "date"], "data": [["火事", 1704412980000], ["停電", None]]},
    ],
)
def test_a_table_that_pandas_saved_as_json_is_read(read, frame):
    posts = read(json.dumps(frame))
    assert [(post.text, post.created_at) for post in posts] == [("火事", WHEN), ("停電", None)]


def test_pictures_are_found_in_a_column_of_entities(read):
    [post] = read(as_csv({"text": TEXT, "entities_str": json.dumps(V1["entities"])}))
    links = json.dumps({"urls": [{"url": "https://a.example/"}]})
    [bare] = read(as_csv({"text": TEXT, "entities_str": links}))
    assert ([item.url for item in post.media], bare.media) == ([PICTURE], ())
