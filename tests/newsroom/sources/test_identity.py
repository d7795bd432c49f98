"""Different posts stay different, and one post stays one, whichever way it comes."""

import json
from importlib import import_module
from itertools import permutations
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from newsroom.posts.apply_events import apply_events
from newsroom.posts.erasing import erase_posts
from newsroom.posts.events import AuthorGone, Deletion
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.sources.networks import read_record
from tests.mock_services.records import DID, FIRE, commit, note, status, x_post

pytestmark = pytest.mark.both_setups

HEADER = "ID,日時,投稿者,本文,URL\n"
ROW = "1,2024/1/5 9:03:27,taro,火事だ,https://board.example/1"


def texts():
    return list(Post.objects.order_by("id").values_list("text", flat=True))


@pytest.mark.parametrize("id", ["1", "", "@taro"])
@pytest.mark.parametrize(
    "change", [("火事だ", "停電"), ("1/5", "1/6"), (":27", ":28"), ("example/1", "example/2")]
)
def test_rows_that_share_an_id_but_differ_are_different_posts(ingest, id, change):
    one = id + ROW[1:]
    other = one.replace(*change)
    assert [ingest(HEADER + row)[0]["stored"] for row in (one, other, other, one)] == [1, 1, 0, 0]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("id", ["1", "", "taken"])
def test_a_row_whose_seconds_were_dropped_is_the_same_post(ingest, id, order):
    ingest(HEADER + "taken,,,停電,")
    rows = [id + ROW[1:], id + ROW[1:].replace(":27", "")][::order]
    assert [ingest(HEADER + row)[0]["stored"] for row in rows] == [1, 0]


@pytest.mark.parametrize(
    "rows",
    [
        "ID,日時,本文\n202401050903001,2024/1/5 9:03,火事だ\n202401050903001,2024/1/5 9:04,停電",
        "ID,Network,本文\n1,Twitter,火事だ\n1,Twitter,停電",
        "URL,本文\nhttps://x.com/a/status/17,火事だ\n〃,停電",
    ],
)
def test_what_only_looks_like_a_services_id_drops_no_row(ingest, rows):
    ingest(rows), ingest(rows)
    assert texts() == ["火事だ", "停電"]


@pytest.mark.parametrize("rounded", ["1.74306E+18", "1743060513427770000"])
def test_a_file_that_excel_saved_again_adds_only_its_new_rows(ingest, rounded):
    header = "tweet_id,date,user,text\n"
    ingest(f"{header}1743060513427779585,2024-01-05 00:03:27,a,火事 &amp; 煙")
    rows = [f"{rounded},2024/1/5 0:03,{rest}" for rest in ("a,火事 &amp; 煙", "a,停電", "b,火事")]
    assert ingest(header + "\n".join(rows))[0]["stored"] == 2
    assert texts() == ["火事 & 煙", "停電", "火事"]


def test_a_reply_follows_its_row_to_a_new_id(ingest):
    ingest("ID,本文\n1,停電")
    ingest("ID,本文,返信先\n1,火事だ,\n2,続き,1")
    assert Post.objects.get(text="続き").reply_to == Post.objects.get(text="火事だ").external_id


def test_an_erased_row_stays_erased_and_blocks_no_other(ingest):
    ingest(HEADER + ROW)
    erase_posts(Post.objects.all())
    ingest(f"{HEADER}{ROW}\n1,2024/1/6 8:00,hana,停電,")
    assert texts() == ["", "停電"]


@pytest.mark.parametrize(
    "file",
    [
        '{"id": "1", "text": "%s"}',
        "tweet_id,text\n1743060513427779585,%s",
        "id,network,text\n1,a,%s",
    ],
)
def test_a_programs_own_id_keeps_its_meaning(ingest, file):
    ingest(file % "火事だ")
    assert "another text" in ingest(file % "停電")[1][0]
    assert texts() == ["火事だ"]


def sheet(link):
    return f"ID,URL,本文\n1,{link},{FIRE}"


X = (read_record("X v2", x_post(17)), Deletion("x", "17"))
BLUESKY = (
    read_record("Bluesky", commit("3k")),
    *read_record("Bluesky", commit("3k", operation="delete")),
)
MASTODON = (
    read_record("Mastodon", status(7), server="town.example"),
    Deletion("mastodon", "town.example/7"),
)
MISSKEY = (
    read_record("Misskey", note("a5"), server="m.example"),
    Deletion("misskey", "https://m.example/notes/a5"),
)
FAR = {"uri": "https://far.example/users/w/statuses/99", "url": "https://far.example/@w/99"}
FEDERATED = (read_record("Mastodon", status(7, **FAR), server="town.example"), MASTODON[1])
FEDERATED_NOTE = (
    read_record("Misskey", note("a5", uri="https://far.example/notes/b9"), server="m.example"),
    MISSKEY[1],
)
COPIES = {
    "Mastodon link to another server's": (
        sheet("https://town.example/@w@far.example/7"),
        *FEDERATED,
    ),
    "Misskey link to another server's": (sheet("https://m.example/notes/a5"), *FEDERATED_NOTE),
    "X link": (sheet("https://mobile.twitter.com/a/status/17?s=20"), *X),
    "own id": (json.dumps({"id": "k", "text": FIRE, "url": "https://x.com/a/status/17"}), *X),
    "DID link": (sheet(f"https://bsky.app/profile/{DID}/post/3k"), *BLUESKY),
    "handle link": (sheet("https://bsky.app/profile/witness.example/post/3k"), *BLUESKY),
    "Mastodon link": (sheet("https://town.example/@witness/7"), *MASTODON),
    "Mastodon file": (json.dumps(status(7)), *MASTODON),
    "Misskey link": (sheet("https://m.example/notes/a5"), *MISSKEY),
    "Misskey file": (json.dumps(note("a5")), *MISSKEY),
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_files_copy_is_the_live_post_and_goes_with_it(ingest, copy):
    file, post, deletion = COPIES[copy]
    steps = {
        "file": lambda: ingest(file),
        "live": lambda: apply_events(post, source="live", live=True),
        "deletion": lambda: apply_events([deletion], source="live", live=True),
    }
    for order in permutations(steps):
        with transaction.atomic():
            for number, name in enumerate(order, 1):
                steps[name]()
                done = order[:number]
                assert texts() == (
                    [] if done == ("deletion",) else [""] if "deletion" in done else [FIRE]
                ), done
            transaction.set_rollback(True)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the tables' sizes")
@pytest.mark.parametrize("copy", ["handle link", "Misskey file"])
def test_a_partial_id_is_looked_up_and_not_searched_for(ingest, copy):
    with CaptureQueriesContext(connection) as queries:
        ingest(COPIES[copy][0])
    plans = set()
    with connection.cursor() as cursor:
        for query in queries:
            if "rtrim" in query["sql"]:
                plans.add(cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchone()[-1])
    assert len(plans) == 3
    assert all("_last_part (<expr>=?)" in plan for plan in plans), plans


def test_a_closed_account_takes_the_copy_that_had_only_its_handle(ingest):
    ingest(COPIES["handle link"][0])
    apply_events([*BLUESKY[0], AuthorGone("bluesky", DID)], source="live", live=True)
    assert texts() == [""]


def test_a_row_that_links_to_another_post_does_not_stand_in_for_it(ingest):
    ingest(json.dumps({"id": "k", "text": "これ本当？", "url": "https://x.com/a/status/17"}))
    apply_events(X[0], source="live", live=True)
    assert texts() == ["これ本当？", FIRE]


def test_a_server_cannot_claim_anothers_post_by_its_link(db):
    apply_events(X[0], source="live", live=True)
    claim = read_record(
        "Mastodon", status(7, url="https://x.com/a/status/17"), server="town.example"
    )
    apply_events([*claim, MASTODON[1]], source="live", live=True)
    assert texts() == [FIRE, ""]


def test_posts_under_their_former_ids_are_mended_and_not_doubled(ingest):
    link = f"https://bsky.app/profile/{DID}/post/3k"
    former = [
        IncomingPost(FIRE, "a" * 24, url=link),
        IncomingPost("断水した", "b" * 24, author="hana"),
        IncomingPost("焦げ臭い", "@yamada"),
        IncomingPost("$[x2 停電]", "a5mk000001"),
    ]
    store_posts(former, source="posts", live=False)
    migration = import_module("newsroom.posts.migrations.0018_former_ids")
    migration.mark_posts(apps, SimpleNamespace(connection=connection))

    rows = f"2024/1/1,16:12,,{FIRE},{link}\n,16:20,hana,断水した,\n,16:21,jiro,断水した,"
    for stored in (1, 0):
        assert ingest(f"日付,時刻,投稿者,本文,URL\n{rows}")[0]["stored"] == stored
        assert ingest("ID,本文\n@yamada,焦げ臭い")[0]["stored"] == 0
        assert ingest(json.dumps(note("a5mk000001", "$[x2 停電]")))[0]["stored"] == 0
    assert Post.objects.get(author="hana").created_at.year == 2024
    apply_events([BLUESKY[1]], source="live", live=True)
    assert texts() == ["", "断水した", "焦げ臭い", "$[x2 停電]", "断水した"]
