"""The log shows what was sent, less what authors have deleted since."""

import json
import re

import pytest

from newsroom.alerts import dispatch
from newsroom.alerts.models import Delivery, Redaction
from newsroom.incidents import editing
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from tests.mock_services.receivers import HOOK

pytestmark = pytest.mark.both_setups


@pytest.fixture
def log(client_for, editor):
    client = client_for(editor)
    return lambda language="en": client.get("/alerts/", headers={"Accept-Language": language}).text


def erase(post):
    erase_posts(Post.objects.filter(id=post.pk))


def everything_stored():
    return json.dumps(
        [*Delivery.objects.values(), *Redaction.objects.values()], ensure_ascii=False, default=str
    )


def test_later_changes_leave_a_sent_message_as_it_was(
    connect, receivers, witness, deliver, editor, log
):
    connect("webhook")
    post = witness("札幌市で火事、うちの隣")
    deliver()
    editing.rename(post.report.incident, editor, "Bonfire")
    editing.set_status(post.report.incident, editor, "dismissed")
    Post.objects.update(text="見間違いでした")
    [sent] = receivers.asked(HOOK)
    for page in (log("en"), log("ja")):
        assert all(line in page for line in [sent["title"], *sent["message"].splitlines()[:2]])


def test_a_browser_alert_is_kept_in_each_language(make_rule, witness, editor, log):
    make_rule()
    editing.rename(witness().report.incident, editor, "Bonfire")
    assert "New incident: Fire, 札幌市" in log("en")
    assert re.search("<strong>.*札幌市.*</strong>", log("ja"))
    assert "New incident" not in log("ja")


def test_failures_stay_after_the_message_gets_through(
    connect, receivers, witness, deliver, time_passes, log
):
    connect("webhook")
    receivers.refuse(HOOK, 500, times=2)
    witness()
    for _ in range(3):
        time_passes(minutes=1)
        deliver()
    page = log()
    assert "refused the message. (HTTP 500)" in page
    assert "Failed 2 times" in page
    assert "Sent at" in page
    assert "Try again" not in page


def test_a_deleted_post_leaves_sent_messages_with_its_place(
    connect, make_rule, witness, deliver, log
):
    connect("webhook")
    make_rule()
    post = witness("札幌市で火事、うちの隣")
    deliver()
    assert everything_stored().count("うちの隣") == 3
    erase(post)
    assert "うちの隣" not in everything_stored()
    assert "札幌" not in everything_stored()
    assert log().count("The quoted post has been deleted.") == 2


def test_a_digest_loses_only_the_deleted_posts_place(make_rule, surge, time_passes):
    make_rule()
    posts = surge()
    time_passes(minutes=2)
    digest = Delivery.objects.filter(form="digest")
    before = digest.get().wordings["en"]["lines"]
    erase(posts[-1])
    after = digest.get().wordings["en"]["lines"]
    changed = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    assert changed == [("Fire, 松江市 (1 witness)", "Fire, [deleted] (1 witness)")]


def test_a_post_deleted_while_its_message_is_worded_is_not_stored(
    connect, witness, deliver, monkeypatch
):
    connect("webhook")
    post, message_for = witness("札幌市で火事、うちの隣"), dispatch.message_for
    monkeypatch.setattr(dispatch, "message_for", lambda each: (message_for(each), erase(post))[0])
    deliver()
    assert "The quoted post has been deleted." in everything_stored()
    assert "札幌" not in everything_stored()


def test_a_message_of_an_older_release_is_marked_as_reworded(make_rule, witness, log):
    make_rule()
    witness()
    assert "were not kept" not in log()
    Delivery.objects.update(wordings={})
    assert "were not kept" in log()
