from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.scoring import judge_requests
from newsroom.scoring.judge import current_judge
from newsroom.scoring.models import JudgeRequest
from newsroom.scoring.tasks import judge_waiting

REPORT = "渋谷駅で人身事故、電車が止まってる"


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


@pytest.fixture
def worker(monkeypatch, score_waiting):
    """A nudge runs the worker's real task, here and now."""
    monkeypatch.setattr(judge_requests, "nudge_workers", judge_waiting)


def test_a_finding_survives_the_way_back_from_the_worker(worker):
    texts = [REPORT, "家計が火の車", ""]
    assert judge_requests.judge_texts(texts) == current_judge().judge(texts, explain=True)
    assert not JudgeRequest.objects.exists()


def test_a_text_is_judged_before_the_backlog(worker, make_post, monkeypatch):
    make_post()
    answered = []
    monkeypatch.setattr(
        "newsroom.scoring.tasks.judge_next_batch",
        lambda: answered.append(bool(JudgeRequest.objects.get().findings)),
    )
    judge_requests.judge_texts(["\x00\ud800火事"])
    assert answered == [True]


def test_a_pasted_text_is_shown_judged_and_not_stored(worker, client):
    html = client.post("/judge/", {"text": REPORT}).text
    assert "<meter" in html
    assert "heat-4" in html.partition("<aside")[0]
    assert not Post.objects.exists()


def test_without_a_worker_it_says_so_and_keeps_the_text(client, monkeypatch):
    monkeypatch.setattr(judge_requests, "TIMEOUT", timedelta(0))
    html = client.post("/judge/", {"text": REPORT}).text
    assert "No worker is running" in html
    assert REPORT in html
    assert not JudgeRequest.objects.exists()


def test_callers_do_not_pile_up_while_no_worker_runs(db, monkeypatch):
    monkeypatch.setattr(judge_requests, "nudge_workers", pytest.fail)
    for _ in range(judge_requests.MAX_WAITING_FOR_A_WORKER):
        JudgeRequest.objects.create(texts="[]", expires_at=timezone.now() + judge_requests.TIMEOUT)
    with pytest.raises(judge_requests.NotJudged, match="No worker"):
        judge_requests.judge_texts([REPORT])


def test_too_much_is_refused():
    with pytest.raises(ValidationError, match="At most 100 texts"):
        judge_requests.judge_texts(["火"] * 101)


def test_a_found_post_is_added_once_with_its_link(client):
    fields = {"text": "火事だ\r\n煙がすごい", "url": "https://social.example/1", "add": ""}
    assert "Found by editor" in client.post("/judge/", fields, follow=True).text
    assert "added before" in client.post("/judge/", fields, follow=True).text
    assert Post.objects.values_list("text", "url").get() == ("火事だ\n煙がすごい", fields["url"])


@pytest.mark.parametrize("url", ["javascript:alert(1)", "ftp://files.example/a"])
def test_a_link_that_is_no_web_address_is_refused(client, url):
    assert "errorlist" in client.post("/judge/", {"text": "火事", "url": url, "add": ""}).text
    assert not Post.objects.exists()
