from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from newsroom.alerts.models import Outage
from newsroom.sources.models import Source
from tests.jobs import heartbeat

pytestmark = pytest.mark.both_setups

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    ("token", "sent", "status"),
    [("", "Bearer ", 404), (TOKEN, "", 401), (TOKEN, "Bearer é", 401), (TOKEN, TOKEN, 401)],
)
def test_metrics_need_their_token(token, sent, status, client, settings):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == status


def test_metrics_describe_the_whole_desk(client, settings, make_post):
    settings.METRICS_TOKEN, now = TOKEN, timezone.now()
    make_post("おはよう", live=True, received_at=now - timedelta(hours=1))
    make_post(score=0.1, received_at=now, scored_at=now + timedelta(seconds=2))
    name = 'a "b"\n\\'
    Source.objects.create(name=name, kind="misskey", enabled=True, state="stopped", token="s3cret")
    heartbeat("scoring", host="far")

    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    values = {
        (sample.name.removeprefix("hinomi_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("posts_per_minute",): 1,
        ("posts_waiting", "live"): 1,
        ("scoring_lag_seconds", "import"): 0,
        ("time_to_score_seconds", "95"): 2,
        ("source_state", "misskey", name, "stopped"): 1,
        ("source_up", name): 0,
        ("model_info", "starter"): 1,
        ("disk_free_bytes", "far"): 5,
        ("posts_removed_total",): 0,
    }
    assert {key: values.get(key) for key in expected} == expected
    assert values["scoring_lag_seconds", "live"] >= 3_600
    assert values["database_bytes",] > 100_000
    assert "s3cret" not in text


def test_health_fails_only_without_the_database(db, client, monkeypatch):
    Outage.objects.create(subject="part", name="scoring", since=timezone.now())
    answer = client.get("/healthz")
    assert answer.status_code == 200
    assert answer.json().items() >= {"database": True, "scoring": False, "outages": 1}.items()

    def away():
        raise OperationalError

    monkeypatch.setattr("newsroom.ops.views.part_states", away)
    assert client.get("/healthz").status_code == 503
