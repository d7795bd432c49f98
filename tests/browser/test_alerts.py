import signal

import pytest
from playwright.sync_api import expect

from tests.mock_services.receivers import SECRET, SLACK, MockReceivers
from tests.running_desk import eventually

# Records the tones and notifications, which still play and show.
RECORD_ANNOUNCEMENTS = """
window.announced = { tones: 0, notifications: [] };
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { announced.tones += 1; start.call(this, when); };
window.Notification = class extends Notification {
  static permission = "granted";
  constructor(title, options) { super(title, options); announced.notifications.push(title); }
};
"""
ADD_LEAD = """
from django.db import transaction
from newsroom.incidents.queue import request_grouping
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.storing import store_posts
with transaction.atomic():
    store_posts([IncomingPost({text!r}, id={text!r})], source="test", live=True)
    post = Post.objects.filter(external_id={text!r})
    post.update(lane=None, score=0.9, lead=True, verdict="lead", **{fields!r})
    request_grouping([post.get().pk])
"""


@pytest.fixture
def receivers():
    mock = MockReceivers()
    yield mock
    mock.close()


def test_an_alert_rings_once_and_reaches_slack_across_a_restart(desk, page_for, receivers):
    page = page_for("admin", "/alerts/addresses/add/slack/")
    page.fill("[name=name]", "Night channel")
    page.fill("[name=address]", receivers.addresses["slack"])
    page.get_by_role("button", name="Save").click()
    page.get_by_role("main").get_by_role("link", name="Alert rules").click()
    page.get_by_role("link", name="News, or a life").click()
    expect(page.locator("#preview")).to_contain_text("Would have fired 0 times")
    page.get_by_label("Night channel").check()
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/alerts/rules/")

    page.context.add_init_script(RECORD_ANNOUNCEMENTS)
    tabs = [page, page.context.new_page()]
    for tab in tabs:
        tab.goto(f"{desk.url}/alerts/")
        tab.get_by_role("heading", name="Alerts").click()
    receivers.refuse(SLACK, 500, times=100)
    text = "家が崩れて動けない <img src=x onerror=alert(1)> <!channel>"
    desk.python(ADD_LEAD.format(text=text, fields={"category": "quake", "life_at_risk": True}))

    for tab in tabs:
        expect(tab.locator(".alert-strip.urgent")).to_contain_text(text)
    expect(page.locator(".alert-troubles")).to_contain_text("Night channel")
    expect(page.locator(".alert-problem")).to_contain_text("HTTP 500")

    def announced(what):
        return sum(tab.evaluate(f"announced.{what}") for tab in tabs)

    eventually(
        lambda: announced("tones") and announced("notifications.length"), "the bell", pause=0.5
    )
    page.locator(".alert-strip [data-acknowledge]").click()
    expect(tabs[1].locator(".alert-strip")).to_contain_text("Acknowledged by")
    page.locator(".alert-strip [data-dismiss]").click()
    expect(tabs[1].locator(".alert-strip")).to_have_count(0)
    assert (announced("tones"), announced("notifications.length")) == (12, 1)

    page.context.close()
    desk.stop(signal.SIGKILL)
    eventually(lambda: not desk.parts(), "the orphans to stop")
    assert "did not reach" in desk.log
    assert SECRET not in desk.log
    receivers.stop_refusing()
    desk.start()
    sent = "SELECT 1 FROM alerts_delivery WHERE state = 'sent' AND attempts > 1"
    eventually(lambda: desk.sql(sent), "the retry", pause=0.5)
    assert desk.sql("SELECT count(*) FROM alerts_alert") == [(2,)]
