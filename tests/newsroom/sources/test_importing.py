"""Each service's files, from their bytes to the desk: our own, then real ones."""

import json
import re

import pytest

from newsroom.posts.models import Post
from newsroom.sources.files import Rejected, read_posts

pytestmark = pytest.mark.both_setups

TEXT = "駅前で火事 & 煙\nすごい"
ESCAPED = TEXT.replace("&", "&amp;")
TIME = "2024-01-05T00:03:00.000Z"
V2 = {"id": "11", "text": ESCAPED, "author_id": "5", "created_at": TIME}
V2_RETWEET = V2 | {
    "id": "12",
    "text": "RT @a: 駅前…",
    "referenced_tweets": [{"type": "retweeted", "id": "11"}],
}
V1 = {"id_str": "11", "text": "駅前…", "extended_tweet": {"full_text": ESCAPED}}
STATUS = {
    "id": "1",
    "uri": "https://m.example/1",
    "account": {"acct": "a"},
    "content": "<p>駅前で火事 &amp; 煙<br>すごい</p>",
}
NOTE = {"id": "n1", "createdAt": TIME, "userId": "u", "user": {"username": "a"}, "text": TEXT}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def commit(collection, record):
    change = {"operation": "create", "collection": collection, "rkey": "k", "record": record}
    return {
        "did": "did:plc:a",
        "time_us": 1_704_412_980_000_000,
        "kind": "commit",
        "commit": change,
    }


# Each holds one post, and so many reposts of it.
OURS = {
    "X v2 page": (lines({"data": [V2_RETWEET, V2], "includes": {"tweets": [V2]}}), 1),
    "X v2 stream": (lines({"data": V2, "matching_rules": []}, {"errors": []}), 0),
    "X v2 flattened": (lines(V2 | {"author": {"username": "a"}}), 0),
    "X v1.1": (lines({"friends": []}, V1, V1 | {"id_str": "12", "retweeted_status": V1}), 1),
    "twarc-csv": (
        "id,referenced_tweets.retweeted.id,text\n"
        "11,,駅前で火事 &amp; 煙\\nすごい\n12,11,駅前で火事 &amp; 煙\\nすごい\n",
        1,
    ),
    "Jetstream": (
        lines(
            commit("app.bsky.feed.like", {}),
            commit("app.bsky.feed.repost", {"subject": {"uri": "at://unseen"}}),
            commit("app.bsky.feed.post", {"text": TEXT}),
        ),
        0,
    ),
    "Mastodon": (json.dumps([STATUS | {"uri": "boost", "reblog": STATUS}, STATUS], indent=1), 1),
    "Mastodon stream": (f":)\nevent: update\ndata: {lines(STATUS)}\nevent: delete\ndata: 9\n", 0),
    "Misskey": (json.dumps([NOTE, NOTE | {"id": "n2", "text": None, "renote": NOTE}]), 1),
}


@pytest.mark.parametrize("service", OURS)
def test_a_services_file_is_recognised_and_stored_once(ingest, tmp_path, service):
    content, reposts = OURS[service]
    read = 1 + reposts
    assert ingest(content) == ({"read": read, "stored": 1, "duplicate": reposts, "rejected": 0}, [])
    assert ingest(content)[0] == {"read": read, "stored": 0, "duplicate": read, "rejected": 0}
    assert list(Post.objects.values_list("text", "repost_count")) == [(TEXT, reposts)]
    assert [post.text for post in read_posts(tmp_path / "posts")] == [TEXT] * read


def test_each_row_that_is_not_stored_is_accounted_for(ingest):
    orphan = V2_RETWEET | {"referenced_tweets": [{"type": "retweeted", "id": "99"}]}
    counts, said = ingest(lines(V2_RETWEET, V2, V2, orphan, {"id": "1"}), "--duplicates")
    assert counts == {"read": 5, "stored": 1, "duplicate": 2, "rejected": 2}
    assert said == [
        "line 1: a repost, counted towards its original",
        "line 3: already stored",
        "line 4: a repost without its original, which is not stored either",
        'line 5: "text" is missing',
    ]


def test_a_deletion_in_a_file_erases_the_post_for_good(ingest):
    ingest(lines(V2))
    counts, said = ingest(lines({"id": "11", "action": "delete", "reason": "deleted"}))
    assert (counts["read"], said) == (0, ["Stored posts that their authors deleted: 1"])
    assert ingest(lines(V2))[0]["stored"] == 0
    assert Post.objects.get().text == ""


def test_real_files_give_their_stated_counts(shared_data, ingest):
    folder = shared_data / "files"
    rows = [
        row.split(" | ")
        for row in re.findall(r"^\| (\S+\.\w+ .*)", (folder / "README.md").read_text(), re.M)
    ]
    assert {row[0] for row in rows} == {file.name for file in folder.glob("*.*")} - {"README.md"}
    for name, *_, posts, _with_embedded, reposts, _notes in rows:
        posts, reposts, bad = int(posts), int(reposts.replace("-", "0")), int("truncated" in name)
        read = list(read_posts(folder / name, keep_blank=True))
        assert len(read) - bad == posts, name
        assert len({post.id for post in read if not isinstance(post, Rejected)}) == posts, name
        counts, said = ingest(folder / name, "--duplicates")
        assert (counts["read"], counts["rejected"]) == (posts + bad, bad), name
        assert posts - reposts <= counts["stored"] <= posts, name
        again, said = ingest(folder / name, "--duplicates")
        assert again["stored"] == 0, name
        assert sum("a repost" in line for line in said) == reposts, name


# The posts that each stores, when all are imported into one desk in this order.
CASES = """
    4cat-export.csv=1 apify.jsonl=1 bluesky-searchposts.json=1 hydrator-twarc1.csv=1
    mastodon-outbox.json=2 misskey-notes-export.json=1 same-text-different-links.jsonl=3
    web-exporter.csv=1 web-exporter.json=0 x-analytics-2024.csv=1 x-archive-tweets.js=2
    x-archive-prefix-removed.json=0 x-old-archive-2026_03.js=1 x-old-archive-tweets.csv=2
    zeeschuimer.ndjson=1
"""
SHEETS = """
    same-text-different-links.csv=3 sheet-day1.csv=3 sheet-day2.csv=3 sheet-tabs.xlsx=4
    sheet-acct.csv=2 sheet-merged.xlsx=3 sheet-times.csv=13 sheet-sec1.csv=1 sheet-sec2.csv=0
    sheet-hyper.xlsx=1
"""


def test_other_tools_files_and_office_sheets_give_their_stated_posts(shared_data, ingest):
    def check(cases):
        for name, stored in (case.split("=") for case in cases.split()):
            assert ingest(shared_data / "cases" / name)[0]["stored"] == int(stored), name

    check(CASES)
    assert {str(post.created_at) for post in Post.objects.all()} == {"2026-03-14 12:30:00+00:00"}
    check(SHEETS)
