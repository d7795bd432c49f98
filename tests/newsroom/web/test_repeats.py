from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.contrib import messages
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from newsroom.config import urls
from newsroom.incidents.models import Region
from newsroom.ops.retention import remove_expired_rows
from newsroom.web import repeats
from newsroom.web.models import Submission

pytestmark = pytest.mark.urls(__name__)
started, may_finish = Event(), Event()


def write(request):
    if "refuse" in request.POST:
        return HttpResponse("refused")
    if "fail" in request.GET and not started.is_set():
        started.set()
        raise RuntimeError
    if "slow" in request.POST:
        assert not connection.in_atomic_block
        started.set()
        assert may_finish.wait(60)
    row = Region.objects.create()
    if "redirect" in request.POST:
        messages.success(request, "Stored")
        return redirect("/shown/")
    return HttpResponse(f"row {row.pk}", headers={"HX-Trigger": "stored"})


urlpatterns = [
    path("write/", write),
    path(
        "shown/", lambda request: HttpResponse(",".join(map(str, messages.get_messages(request))))
    ),
    *urls.urlpatterns,
]


@pytest.fixture
def client(editor, client_for):
    started.clear()
    may_finish.clear()
    return client_for(editor)


def send(client, key="one", address="/write/", **data):
    return client.post(address, data | {"request_key": key})


def test_a_repeat_gets_the_first_answer(client):
    first, second = send(client), client.post("/write/", headers={"Idempotency-Key": "one"})
    assert (second.text, second["HX-Trigger"]) == (first.text, "stored")
    assert Region.objects.count() == 1


def test_another_key_other_data_or_another_user_is_no_repeat(client, admin, client_for):
    send(client), send(client, "two"), send(client, text="changed"), send(client_for(admin))
    assert Region.objects.count() == 4


@pytest.mark.parametrize("lost", [True, False])
def test_the_message_is_shown_once_whether_or_not_the_first_answer_arrived(client, lost):
    send(client, redirect=1)
    if lost:
        del client.cookies["messages"]
    assert client.get(send(client, redirect=1)["Location"]).text == "Stored"
    assert Region.objects.count() == 1


def test_a_refusal_stores_nothing(client):
    send(client, refuse="a password")
    assert not Submission.objects.exists()


def test_a_request_that_failed_runs_again(client):
    client.raise_request_exception = False
    assert [send(client, address="/write/?fail").status_code for _ in "12"] == [500, 200]


@pytest.mark.both_setups
@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_the_first(client, editor, client_for, monkeypatch):
    def send_and_close(client):
        try:
            return send(client, slow=1).text
        finally:
            connection.close()

    other = client_for(editor)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(send_and_close, client)
        assert started.wait(60)
        monkeypatch.setattr(repeats.time, "sleep", lambda _: (may_finish.set(), first.result()))
        assert send(other, slow=1).text == first.result()
    assert Region.objects.count() == 1


def test_an_unanswered_claim_holds_until_it_is_abandoned(client, monkeypatch):
    monkeypatch.setattr(repeats, "LONGEST_WAIT_SECONDS", 0.2)
    send(client)
    Submission.objects.update(status=None)
    assert send(client).status_code == 503
    monkeypatch.undo()
    Submission.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    assert send(client).status_code == 200


def test_the_body_expires_first_and_then_the_key(client):
    send(client)
    Submission.objects.update(created_at=timezone.now() - timedelta(hours=1))
    list(remove_expired_rows())
    assert Submission.objects.get().body is None
    assert "saved already" in send(client).text
    assert Region.objects.count() == 1
    Submission.objects.update(created_at=timezone.now() - timedelta(days=2))
    list(remove_expired_rows())
    assert not Submission.objects.exists()
