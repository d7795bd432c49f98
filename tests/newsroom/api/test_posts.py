import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from newsroom.desk.filters import EVERYTHING, TO_REVIEW
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.scoring import judge_requests
from newsroom.scoring.tasks import judge_waiting

pytestmark = pytest.mark.both_setups


def ids(results):
    return [post["id"] for post in results]


def counts(answer):
    return [answer.json()[name] for name in ("read", "stored", "duplicate", "rejected")]


def test_a_bad_item_loses_no_other(api):
    items = [
        {"id": 1441638296296190001, "text": "火事\x00だ\ud83d", "lat": float("nan")},
        {"text": 5},
        None,
        {"id": "1441638296296190001", "text": "火事\x00だ\ud83d"},
        {"text": "煙", "created_at": "yesterday"},
        {"text": "停電", "label": "whatever"},
    ]
    answer = api.post("posts/", json.dumps(items), content_type="application/json")
    assert counts(answer) == [6, 2, 1, 3]
    remarks = answer.json()["remarks"]
    assert [(each["index"], each["finding"]) for each in remarks] == [
        (1, "rejected"),
        (2, "rejected"),
        (3, "duplicate"),
        (4, "rejected"),
    ]
    assert "created_at" in remarks[-1]["cause"]
    [found] = api.walk("posts/", external_id="1441638296296190001")
    assert (found["text"], found["score"]) == ("火事\ufffdだ\ufffd", None)
    assert found["source"] == "program 1"


def test_a_list_with_no_post_in_it_is_an_error(api):
    answer = api.post("posts/", [{"memo": "火事"}])
    assert (answer.status_code, answer.json()["fields"]) == (400, {"0": ['"text" is missing']})


def test_a_retry_stores_nothing_twice_and_queries_do_not_grow(api, django_assert_max_num_queries):
    items = [{"text": f"{number}番地で火事"} for number in range(1_500)]
    with django_assert_max_num_queries(60):
        assert counts(api.post("posts/", items)) == [1_500, 1_500, 0, 0]
    assert counts(api.post("posts/", items)) == [1_500, 0, 1_500, 0]


def test_an_export_can_be_sent_back_as_json_lines(api, make_post):
    make_post("火事\u2028だ")
    exported = api.get("exports/posts.jsonl", headers={"Accept": "text/csv"}).getvalue()
    body = exported + '{"text": "煙\n\n{"text": "停電"}\n'.encode()
    answer = api.post("posts/", body, content_type="application/x-ndjson")
    assert counts(answer) == [3, 1, 1, 1]


def test_other_tools_records_are_read_as_in_a_file(api):
    view = {"uri": "at://did:plc:a/app.bsky.feed.post/3k", "record": {"text": "停電"}}
    items = [
        {"本文": "火事だ", "URL": "https://x.com/taro/status/17", "日時": "2024/1/5 25:10"},
        {"id": "7", "text": "続き", "author_id": "5", "reply_to": "6", "author_location": "東京"},
        {"text": "内緒", "visibility": "followers"},
    ]
    assert counts(api.post("posts/", items)) == [3, 2, 0, 1]
    assert counts(api.post("posts/", {"posts": [view]})) == [1, 1, 0, 0]
    assert set(Post.objects.values_list("network", flat=True)) == {"x", "other", "bluesky"}
    [post] = api.get("posts/?external_id=7").json()["results"]
    assert (post["reply_to"], post["author_location"]) == ("6", "東京")


def test_only_fresh_posts_are_live(api):
    old = (timezone.now() - timedelta(hours=3)).isoformat()
    api.post("posts/", [{"text": "old", "created_at": old}, {"text": "fresh"}])
    api.post("posts/?live=false&source=archive", [{"text": "undated"}])
    assert set(Post.objects.values_list("text", "live", "source")) == {
        ("old", False, "program 1"),
        ("fresh", True, "program 1"),
        ("undated", False, "archive"),
    }


@pytest.mark.parametrize("limit", [1, 3, 500])
@pytest.mark.parametrize(
    ("path", "selection"), [("posts/", EVERYTHING), ("posts/ranked/", TO_REVIEW)]
)
def test_pages_add_up_to_the_list_despite_ties(api, make_post, path, selection, limit):
    now = timezone.now()
    for number in range(14):
        score, received_at = (
            [0.1, 0.3, 1 / 3 + 0.5][number % 3],
            now - timedelta(seconds=number % 2),
        )
        make_post(score=score, life_at_risk=number % 5 == 0, received_at=received_at)
    assert ids(api.walk(path, limit=limit)) == [post.pk for post in selection.posts()]


def test_a_page_follows_on_when_the_list_changes(api, make_post, editor):
    first, second, third = (make_post(score=score) for score in (0.9, 0.8, 0.7))
    page = api.get("posts/ranked/?limit=1").json()
    give_verdict(first, editor, "lead")
    make_post(score=0.95)
    make_post(score=0.99)
    assert ids(api.get(page["next"]).json()["results"]) == [second.pk]
    assert "cursor" in api.get(page["next"] + "&order=newest").json()["fields"]
    assert ids(api.walk("posts/ranked/"))[-1] == third.pk


def test_filters_are_those_of_the_pages(api, make_post):
    fire, game = make_post("隣が火事", score=0.9), make_post("ゲームで火事", score=0.1, network="x")
    make_post("おはよう", score=0.1)
    assert ids(api.walk("posts/", q="火事 -ゲーム")) == [fire.pk]
    assert ids(api.walk("posts/", q="火事", leads="0", limit=1)) == [game.pk, fire.pk]
    assert ids(api.walk("posts/", leads="true")) == ids(api.walk("posts/", score=50)) == [fire.pk]
    assert ids(api.walk("posts/", network="X")) == [game.pk]
    assert api.get("posts/", {"q": "(火事"}).status_code == 400


def test_a_list_takes_as_many_queries_however_long(api, make_post, editor):
    api.get("me/")
    taken = []
    for _ in range(2):
        for _ in range(3):
            give_verdict(make_post(score=0.9), editor, "lead")
        with CaptureQueriesContext(connection) as queries:
            api.get("posts/")
        taken.append(len(queries))
    assert taken[0] == taken[1] <= 8


def test_a_post_explains_itself_until_its_author_deletes_it(api, make_post):
    post = make_post(
        "𠮷火の車", score=0.2, attention=bytes([0, 255, 0, 85]), phrases=[["idiom", 1, 4]]
    )
    found = api.get(f"posts/{post.pk}/").json()
    assert found["attention"] == [0, 0.75, 0, 0.25]
    assert found["phrases"] == [{"kind": "idiom", "text": "火の車", "start": 1, "end": 4}]
    erase_posts(Post.objects.all())
    assert api.get(f"posts/{post.pk}/").status_code == 404
    assert api.post("verdicts/", {"post": post.pk, "verdict": "lead"}).status_code == 400


def test_a_worker_judges_a_text_that_is_not_stored(api, tiny_starter, score_waiting, monkeypatch):
    monkeypatch.setattr(judge_requests, "nudge_workers", judge_waiting)
    judged = api.post("judge/", {"text": " 新宿区で隣が火事だ"}).json()
    assert (judged["lead"], judged["places"][0]["start"]) == (True, 1)
    assert not Post.objects.exists()


def test_without_a_worker_judging_says_so(api, monkeypatch):
    monkeypatch.setattr(judge_requests, "TIMEOUT", timedelta(0))
    answer = api.post("judge/", {"text": "火事"})
    assert answer.status_code == 503
    assert "No worker" in answer.json()["detail"]
