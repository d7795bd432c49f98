"""Retention removes a post while a request is using it.

Each action is repeated with retention running, to its end and on a connection of its own, at each
point between the action's SQL statements in turn. So every order is tried, and nothing races.
"""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone

from newsroom.api.tokens import issue_token
from newsroom.desk.models import Presence
from newsroom.incidents.models import Contact, Verification
from newsroom.ops.models import Retention
from newsroom.ops.retention import remove_left_over
from newsroom.posts.apply_events import apply_events
from newsroom.posts.events import Repost
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Alias, Annotation, CountedRepost, Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.training.models import Pick

pytestmark = pytest.mark.both_setups

GONE = "That post is no longer stored."
HTMX = {"HX-Request": "true"}


@pytest.fixture
def db(django_db_setup, django_db_blocker):
    """Really commits. `transactional_db` would also wipe the rules that the migrations add."""
    with django_db_blocker.unblock():
        models = apps.get_models(include_auto_created=True)
        empty = [model._meta.db_table for model in models if not model._base_manager.exists()]
        yield
        flush = connection.ops.sql_flush(no_style(), empty, reset_sequences=True)
        connection.ops.execute_sql_flush(flush)


@pytest.fixture
def client(client_for, team_lead):
    return client_for(team_lead)


def run_retention():
    def remove():
        try:
            list(remove_left_over())
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(remove).result()


class RetentionAt:
    """An execute wrapper that runs retention at the given chance, counted from 0."""

    def __init__(self, chance):
        self.chance, self.chances, self.has_run = chance, count(), False

    def __call__(self, execute, *statement):
        if connection.vendor == "sqlite":  # where no one else can write during a transaction
            if not connection.in_atomic_block:
                self.offer()
            return execute(*statement)
        result = execute(*statement)
        self.offer()
        return result

    def offer(self):
        if next(self.chances) == self.chance:
            run_retention()
            self.has_run = True


@pytest.fixture
def expired_post(make_post, tiny_starter):
    Retention.objects.create(pk=1, reached_post=2**62)
    long_ago = timezone.now() - timedelta(days=365)
    return lambda: make_post("散歩に行く", live=True, score=0.001, received_at=long_ago)


@pytest.fixture
def in_every_order(expired_post):
    """Yields the post, what `act(post)` returned, and whether the post is still stored."""

    def run(act):
        outcomes = set()
        for chance in count():
            post = expired_post()
            with connection.execute_wrapper(retention := RetentionAt(chance)):
                result = act(post)
            outcomes.add(kept := Post.objects.filter(pk=post.pk).exists())
            yield post, result, kept
            if not retention.has_run:
                break
        assert outcomes == {True, False}

    return run


@pytest.mark.parametrize("ruling", ["", "on"])
def test_a_verdict_keeps_its_post_or_is_refused(in_every_order, client, ruling):
    def give(post):
        return client.post("/verdicts/", {"posts": post.pk, "verdict": "lead", "ruling": ruling})

    for post, answer, kept in in_every_order(give):
        assert Annotation.objects.filter(post=post).count() == kept
        if kept:
            assert list(answer.json()["given"]) == [str(post.pk)]
        else:
            assert (answer.status_code, answer.json()) == (400, {"error": GONE})


def test_a_bulk_verdict_is_saved_whole_or_not_at_all(in_every_order, client, make_post):
    other = make_post(score=0.9)

    def give(post):
        return client.post("/verdicts/", {"posts": f"{other.pk},{post.pk}", "verdict": "noise"})

    for post, answer, kept in in_every_order(give):
        saved = Annotation.objects.in_force().filter(post__in=[post, other])
        assert len(saved) == 2 * kept
        for verdict in saved:
            undo_verdict(verdict, verdict.editor)
        assert answer.json().get("error") == (None if kept else GONE)


def test_a_verdict_by_the_api_keeps_its_post_or_is_refused(in_every_order, client, team_lead):
    token = {"Authorization": f"Token {issue_token(team_lead, 'script')}"}

    def give(post):
        body = {"post": post.pk, "verdict": "lead"}
        return client.post("/api/v1/verdicts/", body, "application/json", headers=token)

    for post, answer, kept in in_every_order(give):
        assert Annotation.objects.filter(post=post).count() == kept
        assert answer.status_code == (201 if kept else 400)
        assert kept or GONE in answer.text or "no such post" in answer.text


def test_an_undo_always_finds_its_post(expired_post, client, team_lead):
    for chance in count():
        post = expired_post()
        verdict = give_verdict(post, team_lead, "noise")
        with connection.execute_wrapper(retention := RetentionAt(chance)):
            answer = client.post("/verdicts/undo/", {"verdicts": verdict.pk})
        assert list(answer.json()["cards"]) == [str(post.pk)]
        assert not Annotation.objects.standing().filter(post=post)
        if not retention.has_run:
            break


def test_opening_a_post_keeps_it_or_notes_nothing(in_every_order, client):
    for post, answer, kept in in_every_order(lambda p: client.post("/presence/", {"open": p.pk})):
        assert answer.status_code == 204
        assert Presence.objects.filter(post=post).exists() == kept


@pytest.mark.parametrize(("path", "model"), [("", Verification), ("contact/", Contact)])
def test_verifying_and_contacting_keep_the_post_or_say_it_is_gone(
    in_every_order, client, path, model
):
    def send(post):
        address = f"/incidents/posts/{post.pk}/{path}"
        return client.post(address, {"state": "verified"}, headers=HTMX)

    for post, answer, kept in in_every_order(send):
        assert answer.status_code == 200
        assert model.objects.filter(post=post).exists() == kept
        assert (GONE in answer.text) != kept


def test_the_teach_queue_keeps_a_post_or_leaves_it_out(in_every_order, client):
    for post, answer, kept in in_every_order(lambda _: client.get("/teach/", headers=HTMX)):
        assert answer.status_code == 200
        assert (str(post.pk) in answer.json()) == kept
        Pick.objects.all().delete()
        run_retention()


def test_a_repost_is_counted_or_ignored(in_every_order):
    def repost(post):
        event = Repost(post.network, f"repost-{post.pk}", post.external_id)
        return apply_events([event], source="test", live=True)

    for post, applied, kept in in_every_order(repost):
        assert applied.reposted + applied.ignored == 1
        assert CountedRepost.objects.filter(post=post).exists() == kept


def test_a_post_that_arrives_again_with_an_alias_is_stored_without_an_error(in_every_order):
    def store_again(post):
        again = IncomingPost(post.text, id=post.external_id, aliases=(f"alias-{post.pk}",))
        return store_posts([again], source="test", live=True)

    for post, _stored, _kept in in_every_order(store_again):
        is_stored = Post.objects.filter(external_id=post.external_id).exists()
        assert Alias.objects.filter(external_id=f"alias-{post.pk}").exists() == is_stored
