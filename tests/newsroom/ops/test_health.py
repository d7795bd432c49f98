import socket
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from newsroom.alerts import checking
from newsroom.alerts.models import Alert, Delivery, Destination
from newsroom.incidents import grouping
from newsroom.incidents.models import AlertCheck, Incident, Report, Ungrouped
from newsroom.jobs.models import SetAsideItem
from newsroom.ops.health import QUEUES
from newsroom.posts.models import Post
from newsroom.rules import rescoring
from newsroom.rules.changes import save_rule
from newsroom.rules.models import Change, Phrase
from newsroom.sources.models import Upload
from newsroom.training.models import Run
from tests.incident_posts import PLEA, arrive, group
from tests.jobs import heartbeat, set_clock

pytestmark = pytest.mark.both_setups


@pytest.fixture
def client(editor, client_for):
    heartbeat("scoring")
    return client_for(editor)


def fail_on(monkeypatch, module, name, is_poison):
    real = getattr(module, name)

    def failing(first, *others):
        if is_poison(first):
            raise ValueError("a secret")
        return real(first, *others)

    monkeypatch.setattr(module, name, failing)


def test_a_desk_with_nothing_to_do_is_healthy(client):
    health = client.get("/healthz").json()
    assert (health["healthy"], health["silent"], health["behind"]) == (True, [], [])
    assert not client.get("/banner/").text.strip()


@pytest.mark.parametrize("queue", QUEUES, ids=lambda queue: queue.name)
def test_each_queues_oldest_item_is_reported_everywhere(
    queue, client, make_post, team_lead, settings
):
    long_ago = timezone.now() - timedelta(hours=2)
    {
        "scoring": lambda: make_post(live=True, received_at=long_ago),
        "scoring_imports": lambda: make_post(received_at=long_ago),
        "grouping": lambda: Ungrouped.objects.create(post=make_post(score=1), queued_at=long_ago),
        "alerts": lambda: AlertCheck.objects.create(
            incident=Incident.objects.create(), queued_at=long_ago
        ),
        "deliveries": lambda: Delivery.objects.create(
            destination=Destination.objects.create(kind="slack", name="Chat"), due_at=long_ago
        ),
        "rules": lambda: Change.objects.create(edits=[], sample=[], count=0, created_at=long_ago),
        "imports": lambda: Upload.objects.create(
            size=0, user=team_lead, stage="importing", queued_at=long_ago
        ),
        "training": lambda: Run.objects.create(created_at=long_ago),
    }[queue.name]()

    response = client.get("/healthz")
    health = response.json()
    assert (response.status_code, health["healthy"], health["behind"]) == (200, False, [queue.name])
    assert health["queues"][queue.name] >= 7_200
    assert "is behind" in client.get("/banner/").text
    assert 'danger">Behind' in client.get("/status/").text
    settings.METRICS_TOKEN = "token"
    metrics = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    assert f'hinomi_queue_wait_seconds{{queue="{queue.name}"}} 72' in metrics


@pytest.mark.parametrize("step", [150, -3_600])
def test_a_frozen_part_is_not_alive_whichever_way_the_clock_goes(client, monkeypatch, step):
    heartbeat("grouping", host=socket.gethostname())
    call_command("alive", "grouping")
    set_clock(monkeypatch, seconds=step)
    with pytest.raises(CommandError, match="grouping has not reported"):
        call_command("alive", "grouping")
    health = client.get("/healthz").json()
    assert (health["scoring"], health["silent"]) == (False, ["grouping", "scoring"])
    assert "No progress in the last minute: grouping." in client.get("/banner/").text


def test_a_post_that_breaks_grouping_is_shown_and_can_be_tried_again(
    client, monkeypatch, admin, client_for
):
    poison, plea = arrive(["札幌市で火事", PLEA.format("輪島市河井町")])
    with monkeypatch.context() as patch:
        fail_on(patch, grouping, "_group", lambda ids: poison.pk in ids)
        group()
    assert checking.raise_alerts()
    assert Alert.objects.get().post == plea
    assert "1 item could not be processed" in client.get("/banner/").text
    page = client.get("/status/").text
    assert f'href="/posts/{poison.pk}/"' in page
    assert ("ValueError" in page, "a secret" in page) == (True, False)

    newest = SetAsideItem.objects.get().pk
    SetAsideItem.record("grouping", plea.pk, None)  # after the admin has opened the page
    for _ in range(2):
        client_for(admin).post("/status/clear/", {"retry": "", "newest": newest})
    assert [each.post for each in Ungrouped.objects.all()] == [poison]
    assert SetAsideItem.objects.get().item == plea.pk
    group()
    assert Report.objects.filter(post=poison).exists()


def test_an_incident_that_breaks_the_alert_rules_silences_no_other(client, monkeypatch):
    poison, plea = arrive(["札幌市で火事", PLEA.format("輪島市河井町")])
    group()
    broken = Report.objects.get(post=poison).incident_id
    fail_on(monkeypatch, checking, "_rule_matches", lambda ids: broken in ids)
    assert checking.raise_alerts()
    assert (Alert.objects.get().post, checking.raise_alerts()) == (plea, False)
    assert f'href="/incidents/{broken}/"' in client.get("/status/").text


def test_a_rule_change_that_cannot_be_applied_holds_up_no_other(
    client, monkeypatch, make_post, team_lead
):
    post = make_post("今夜は雪見酒", score=0.1)
    for text in ("毒の番組", "雪見酒"):
        save_rule(Phrase(kind="idiom", text=text), team_lead)
    poison = Change.objects.earliest("id")
    fail_on(monkeypatch, rescoring, "_affected", lambda changes: poison in changes)
    while rescoring.apply_next_round():
        pass
    assert Post.objects.get(lane__isnull=False) == post
    assert str(SetAsideItem.objects.get()) == f"rules {poison.pk}"


def test_a_part_that_was_stopped_on_purpose_raises_no_banner(client):
    heartbeat("live", 60, stopped=True)
    assert not client.get("/banner/").text.strip()
    assert client.get("/healthz").json()["silent"] == ["live"]
