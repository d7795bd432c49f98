import random
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from classifier.text.query import parse
from newsroom.dashboard import figures
from newsroom.dashboard.figures import period_of
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Incident
from newsroom.incidents.queue import request_grouping
from newsroom.jobs.models import Heartbeat, SetAsideItem
from newsroom.ops import retention
from newsroom.ops.models import Retention
from newsroom.ops.retention import prune
from newsroom.posts.apply_events import apply_events
from newsroom.posts.corrections import correct_posts
from newsroom.posts.erasing import erase_posts
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Alias, Post, Tombstone
from newsroom.posts.search import matches
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.rules.models import Query, QueryMatch
from newsroom.training import sampling
from newsroom.training.dataset import stream_sample
from newsroom.training.models import Pick, SampledPost
from tests.jobs import heartbeat

pytestmark = pytest.mark.both_setups


def ago(days):
    return timezone.now() - timedelta(days)


def texts():
    return set(Post.objects.values_list("text", flat=True))


@pytest.fixture(autouse=True)
def quickly_and_without_a_sample(db, settings, monkeypatch):
    settings.RETENTION_SAMPLE = 0
    monkeypatch.setattr(retention, "LONGEST_REST_SECONDS", 0)
    monkeypatch.setattr(retention, "BATCH_SIZE", 4)


@pytest.fixture
def old_post(make_post):
    usual = {"live": True, "score": 0.001, "received_at": ago(7.01)}
    return lambda text, **fields: make_post(text, **usual | fields)


@pytest.fixture
def stream():
    def arrive(name, count, days_ago, **fields):
        posts = [IncomingPost(f"{name} {n}", f"{name}{n}") for n in range(count)]
        store_posts(posts, source=name, live=True)
        fields = {"score": 0.001, "lane": None, "received_at": ago(days_ago)} | fields
        Post.objects.filter(source=name).update(**fields)

    return arrive


def test_only_old_ordinary_live_posts_go(old_post, editor, capsys):
    old_post("imported", live=False)
    old_post("lead", score=0.99)
    old_post("over a lowered threshold", score=0.99, lead=False)
    old_post("plea", life_at_risk=True)
    old_post("copy of a hoax", verification="false")
    old_post("waiting", score=None)
    old_post("set aside", score=None, lane=None, failure="crash")
    QueryMatch.objects.create(post=old_post("matched"), query=Query.objects.first())
    give_verdict(old_post("labelled"), editor, "noise")
    undo_verdict(give_verdict(old_post("undone"), editor, "noise"), editor)
    correct_posts([old_post("corrected").pk], editor, "harm", "none")
    Pick.objects.create(post=old_post("picked"), model_name="starter")
    request_grouping([(reported := old_post("札幌市で火事", score=0.9)).pk])
    while group_next_batch():
        pass
    Post.objects.filter(id=reported.pk).update(score=0.001, lead=False)
    Incident.objects.update(best_post=None)
    old_post("young", received_at=ago(6.99))
    kept = texts()

    Alias.objects.create(post=old_post("ordinary"), network="x", external_id="edit")
    erase_posts(Post.objects.filter(id=old_post("deleted by its author").pk))
    call_command("prune")
    assert texts() == kept
    assert capsys.readouterr().out == "2 posts removed\n"
    assert Retention.objects.get().removed == 2


def test_no_file_brings_back_a_deleted_post_that_has_gone(old_post):
    deleted, ordinary = old_post("deleted"), old_post("ordinary")
    erase_posts(Post.objects.filter(id=deleted.pk))
    assert prune() == 2
    again = [IncomingPost(post.text, post.external_id) for post in (deleted, ordinary)]
    apply_events(again, source="file", live=False)
    assert texts() == {"ordinary", ""}


def test_beyond_the_limit_the_oldest_live_posts_go(stream, make_post, settings):
    settings.RETENTION_POSTS = 3
    stream("live", 13, days_ago=0)
    for number in range(5):
        make_post(f"imported {number}", score=0.001)
    assert prune() == 10
    assert {text for text in texts() if "live" in text} == {"live 10", "live 11", "live 12"}


def test_both_limits_can_be_lifted(stream, settings):
    settings.RETENTION_DAYS = settings.RETENTION_POSTS = 0
    stream("ancient", 3, days_ago=1_000)
    assert prune() == 0


def test_a_post_that_becomes_ordinary_goes_in_the_next_thorough_round(old_post):
    QueryMatch.objects.create(post=old_post("matched"), query=Query.objects.first())
    assert prune() == 0
    QueryMatch.objects.all().delete()
    assert (prune(thorough=False), prune()) == (0, 1)


def test_a_verdict_between_two_batches_keeps_its_post(stream, editor):
    stream("old", 8, days_ago=8)
    batches = retention.remove_newly_expired()
    assert next(batches) == 4
    give_verdict(Post.objects.get(text="old 7"), editor, "noise")
    assert list(batches) == [3]


def test_search_forgets_them_and_the_volume_chart_does_not(old_post):
    old_post("隣が留守")
    young = old_post("隣が火事", received_at=ago(0))
    volume = figures.volume(period_of(30))
    assert prune() == 1
    assert figures.volume(period_of(30)) == volume
    assert list(Post.objects.filter(matches(parse("隣が")))) == [young]
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT rowid FROM posts_search WHERE posts_search MATCH '隣'")
            assert cursor.fetchall() == [(young.pk,)]


def test_the_sample_is_bounded_leans_to_the_recent_and_is_trained_on(stream, settings, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SIZE", 100)
    monkeypatch.setattr(sampling, "ONE_IN", 2)
    settings.RETENTION_SAMPLE = 60
    random.seed(0)
    stream("lead", 20, days_ago=3_000, score=0.99, lead=True)
    stream("spring", 300, days_ago=188)
    stream("autumn", 300, days_ago=8)
    prune()
    sampled = dict(SampledPost.objects.values_list("post__text", "post__source"))
    assert len(sampled) == 60 == Post.objects.filter(lead=False).count()
    assert 3 < list(sampled.values()).count("spring") < 25  # two half-lives earlier
    assert prune() == 0

    # Not the leads, which are all that retention has left of their time.
    stream("today", 10, days_ago=0)
    learnt = set(stream_sample(1_000, seed=0, without=()).values())
    assert learnt == {*sampled, *(f"today {n}" for n in range(10))}
    monkeypatch.setattr("newsroom.training.dataset.STREAM_REACH", 5)
    assert sampled.keys() <= set(stream_sample(1_000, seed=0, without=()).values())


def test_scraps_go_too():
    for days in (-1, 1):
        Session.objects.create(session_key=str(days), expire_date=ago(days))
        Tombstone.objects.create(external_id=str(days), expires_at=ago(days))
    for part, host, days in [("live", "old", 3), ("live", "new", 0), ("training", "old", 3)]:
        heartbeat(part, days * 24 * 60, host=host)
    prune()
    assert (Session.objects.get().pk, Tombstone.objects.get().external_id) == ("-1", "-1")
    assert {*map(str, Heartbeat.objects.all())} == {"live on new", "training on old"}


def test_a_post_that_cannot_be_removed_is_set_aside_and_the_rest_go(old_post, monkeypatch):
    posts, delete = [old_post(text) for text in "あいうえおか"], retention._delete
    monkeypatch.setattr(
        retention, "_delete", lambda rows, ids: 1 / 0 if posts[1].pk in ids else delete(rows, ids)
    )
    assert (prune(), texts()) == (5, {"い"})
    assert str(SetAsideItem.objects.get()) == f"retention {posts[1].pk}"
