import io
import json
import logging

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from newsroom.alerts import dispatch
from newsroom.alerts.addresses import parse_address
from newsroom.alerts.models import Alert, Delivery
from newsroom.incidents import editing
from newsroom.jobs.models import SetAsideItem
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from tests.jobs import set_clock
from tests.mock_services.receivers import HOOK, SECRET, SLACK, TEAMS
from tests.running_desk import PATIENCE, eventually

pytestmark = pytest.mark.both_setups

PINGS = "<!channel> <@U123> @here <at>ann</at> [見て](https://example.test) <b>&"


@pytest.fixture
def pinging(witness, editor):
    """An incident whose post and headline both try to ping."""

    def arrive():
        incident = witness(f"札幌市で火事\n{PINGS}").report.incident
        editing.rename(incident, editor, "<!channel> [a](b) <at>x</at> *&*")
        return f"https://desk.example.test{incident.get_absolute_url()}"

    return arrive


def pings_nobody(text):
    return not set(text) & set("<>@[]")


def test_slack_gets_plain_text_and_one_link_of_ours(connect, receivers, pinging, deliver):
    connect("slack")
    link = pinging()
    deliver()
    [sent] = receivers.asked(SLACK)
    header, body = (block["text"] for block in sent["attachments"][0]["blocks"])
    assert header["type"] == body["type"] == "plain_text"
    assert "1 witness" in body["text"]
    assert "札幌市で火事 ＜!channel＞" in body["text"]
    assert pings_nobody(header["text"] + body["text"])
    assert sent["text"] == f"<{link}|{header['text']}>"
    assert Delivery.objects.get().state == "sent"


def test_teams_gets_a_card_without_mentions_or_markdown(connect, receivers, pinging, deliver):
    connect("teams")
    link = pinging()
    deliver()
    [sent] = receivers.asked(TEAMS)
    card = sent["attachments"][0]["content"]
    title, facts, quotation = (block["text"] for block in card["body"])
    assert quotation.startswith("「札幌市で火事 ＜!channel＞")
    assert title.endswith("＊&＊")
    assert pings_nobody(title + facts + quotation)
    assert card["actions"] == [{"type": "Action.OpenUrl", "title": "Open in Hinomi", "url": link}]
    assert "entities" not in card["msteams"]
    assert Delivery.objects.get().state == "sent"


def test_mail_is_plain_text(connect, receivers, pinging, deliver):
    connect("email")
    link = pinging()
    deliver()
    [mail] = receivers.mails
    assert mail["To"] == "night@example.test"
    assert mail["Subject"].startswith("New incident: ＜!channel＞")
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().splitlines()[-1] == link


def test_a_webhook_gets_json_at_its_exact_address(connect, receivers, pinging, deliver):
    connect("webhook")
    pinging()
    deliver()
    [sent] = receivers.asked(HOOK)
    assert sent["format"] == "a/b"
    assert sent["delivery"] == Delivery.objects.get().pk
    assert sent["incidents"][0].items() >= {"reason": "new", "prefectures": ["北海道"]}.items()
    assert pings_nobody(sent["title"] + sent["message"])


def test_a_failure_is_shown_and_retried(
    connect, receivers, witness, deliver, time_passes, client_for, editor
):
    chat, client = connect("slack"), client_for(editor)
    receivers.refuse(SLACK, 500, times=2)
    witness()
    for seconds in (0, 5, 2):
        time_passes(seconds=seconds)
        deliver()
    assert len(receivers.asked(SLACK)) == 2
    assert "refused the message. (HTTP 500)" in client.get("/alerts/?undelivered").text
    assert chat.name in client.get("/alerts/feed/").json()["troubles"][0]

    time_passes(seconds=10)
    deliver()
    assert Delivery.objects.values_list("state", "attempts").get() == ("sent", 3)
    assert client.get("/alerts/feed/").json()["troubles"] == []


def test_after_six_hours_it_waits_for_an_editor(
    connect, receivers, witness, deliver, time_passes, client_for, editor
):
    connect("webhook")
    receivers.refuse(HOOK, 503)
    witness()
    for _ in range(2):
        time_passes(hours=7)
        deliver()
    client_for(editor).post(f"/alerts/{Delivery.objects.get(state='failed').pk}/retry/")
    deliver()
    assert Delivery.objects.get().state == "sent"


def test_retry_after_pauses_the_whole_destination(
    connect, receivers, witness, deliver, time_passes
):
    connect("slack")
    receivers.refuse(SLACK, 429, {"Retry-After": "600"})
    witness()
    witness("那覇市で火事")
    for seconds, asked in ((0, 1), (500, 1), (100, 2), (1, 3)):
        time_passes(seconds=seconds)
        deliver()
        assert len(receivers.asked(SLACK)) == asked


def test_during_a_pause_the_log_says_when_the_next_try_is(
    connect, receivers, witness, deliver, time_passes, client_for, editor
):
    chat, client = connect("slack"), client_for(editor)
    receivers.refuse(SLACK, 429, {"Retry-After": "600"})
    witness()
    deliver()
    chat.refresh_from_db()
    notice = f"the next try is at {timezone.localtime(chat.busy_until):%H:%M:%S}"
    retry = f"/alerts/{Delivery.objects.get().pk}/retry/"
    assert retry not in client.get("/alerts/").text
    pressed = client.post(retry, follow=True).text  # on a page from before the pause
    assert pressed.count(notice) == pressed.lower().count("the next try is at") == 2
    time_passes(seconds=600)
    deliver()
    assert Delivery.objects.get().state == "sent"


def test_a_new_address_is_not_held_by_the_old_ones_pause(
    connect, receivers, witness, deliver, client_for, admin
):
    hook = connect("webhook", receivers.url + SLACK)
    receivers.refuse(SLACK, 429, {"Retry-After": "600"})
    witness()
    deliver()
    fields = {"name": hook.name, "address": receivers.addresses["webhook"], "language": "en"}
    client_for(admin).post(f"/alerts/addresses/{hook.pk}/", fields)
    deliver()
    assert Delivery.objects.get().state == "sent"


def test_a_dead_dispatchers_delivery_is_taken_up(connect, receivers, witness, deliver, time_passes):
    connect("webhook")
    witness()
    dispatch.Dispatcher().dispatch()  # and never collected
    eventually(lambda: receivers.asked(HOOK))
    deliver()
    assert Delivery.objects.get().state == "waiting"
    time_passes(minutes=1)
    deliver()
    first, second = receivers.asked(HOOK)
    assert first["delivery"] == second["delivery"] == Delivery.objects.get(state="sent").pk


def test_a_slow_destination_holds_up_no_other(connect, receivers, witness):
    slow, quick = connect("webhook", receivers.url + "/slow"), connect("slack")
    witness()
    running = dispatch.Dispatcher()
    running.dispatch()
    eventually(lambda: running.collect() or quick.deliveries.get().state == "sent")
    assert slow.deliveries.get().attempts == 0
    receivers.slow_may_answer = True
    running.collect(PATIENCE)


def test_a_life_at_risk_goes_ahead_of_the_queue(connect, receivers, witness, surge, deliver):
    connect("webhook")
    surge()
    witness("鹿児島市で火事、逃げ遅れた", life_at_risk=True)
    deliver()
    assert receivers.asked(HOOK)[0]["title"].startswith("Life at risk")


def test_a_service_that_was_down_gets_no_flood(connect, witness, surge, time_passes):
    connect("webhook")
    surge()
    for town in ("鹿児島市", "秋田市", "徳島市"):
        time_passes(minutes=10)
        witness(f"{town}で火事")
    assert Delivery.objects.count() == 6
    assert Alert.objects.filter(delivery=None).count() == 3


def test_a_deleted_post_leaves_its_alerts(
    connect, make_rule, receivers, witness, deliver, client_for, editor
):
    connect("webhook")
    make_rule()
    client = client_for(editor)
    quoted = witness("札幌市で火事、うちの隣")
    witness()
    assert "うちの隣" in client.get("/alerts/").text
    erase_posts(Post.objects.filter(id=quoted.pk))
    deliver()
    [sent], [announced] = receivers.asked(HOOK), client.get("/alerts/feed/").json()["alerts"]
    shown = json.dumps([sent, announced], ensure_ascii=False) + client.get("/alerts/").text
    assert "うちの隣" not in shown
    assert not Alert.objects.filter(post=quoted).exists()


def test_a_dismissed_incident_is_not_sent(connect, receivers, witness, deliver, editor):
    connect("webhook")
    editing.set_status(witness().report.incident, editor, "dismissed")
    deliver()
    assert Delivery.objects.get().state == "withdrawn"
    assert not receivers.requests


def test_failures_name_their_cause_and_never_the_address(
    connect, receivers, witness, deliver, client_for, admin, caplog, monkeypatch
):
    caplog.set_level(logging.ERROR, "mail.log")  # the mock's own
    caplog.set_level(logging.DEBUG)
    log = io.StringIO()  # caplog also hears the loggers that the settings silence
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    receivers.refuse(SLACK, 404, body={"error": SECRET})
    receivers.refuse(HOOK, 302, {"Location": "/slow"})
    for kind in ("slack", "webhook", "teams"):
        connect(kind)
    connect("email", receivers.addresses["email"].replace(SECRET, f"{SECRET}old"))
    witness()
    deliver()
    problems = Delivery.objects.order_by("destination").values_list("problem", flat=True)
    assert list(problems) == ["address", "address", "certificate", "mail"]
    assert "did not reach" in log.getvalue()
    pages = [client_for(admin).get(f"/alerts/{path}").text for path in ("", "feed/", "addresses/")]
    assert SECRET not in log.getvalue() + "".join(pages)


def test_a_crash_is_logged_without_its_text(connect, witness, deliver, caplog, monkeypatch):
    connect("slack")
    monkeypatch.setattr(dispatch, "send", lambda parcel: int(parcel.destination.address))
    witness()
    deliver()
    assert Delivery.objects.get().problem == "internal"
    assert "ValueError" in caplog.text
    assert SECRET not in caplog.text


def test_a_teams_address_is_read_as_teams_gives_it():
    path = "/powerautomate/automations/direct/workflows/f1ow/triggers/manual/paths/invoke"
    query = f"api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={SECRET}"
    service = parse_address("teams", f"https://a.api.powerplatform.invalid:443{path}?{query}")
    assert (service.workflow, service.signature, service.power_automate) == ("f1ow", SECRET, True)


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        ("slack", f"http://chat.invalid/services/T0/B0/{SECRET}"),
        ("slack", f"https://chat.invalid/services/T0/{SECRET}"),
        ("teams", f"https://chat.invalid/{SECRET}"),
        ("email", "night@example.test"),
        ("email", f"mailtos://desk:{SECRET}@mail.invalid"),
        ("email", f"mailtos://desk:{SECRET}@mail.invalid?to=nobody"),
        ("webhook", f"ftp://hook.invalid/{SECRET}"),
        ("webhook", f"https://hook.invalid:port/{SECRET}"),
        ("webhook", f"https://hook.invalid/a {SECRET}"),
    ],
)
def test_a_wrong_address_is_refused_without_being_quoted(kind, address):
    with pytest.raises(ValidationError) as refusal:
        parse_address(kind, address)
    assert SECRET not in str(refusal.value)
    assert refusal.value.__context__ is None


def test_a_delivery_that_cannot_be_worded_holds_up_no_other(connect, witness, deliver, monkeypatch):
    destination = connect("webhook")
    witness("札幌市で火事"), witness("那覇市で火事")
    poison, message_for = destination.deliveries.earliest("id"), dispatch.message_for
    monkeypatch.setattr(
        dispatch, "message_for", lambda each: 1 / 0 if each == poison else message_for(each)
    )
    deliver()
    states = destination.deliveries.order_by("id").values_list("state", "problem")
    assert list(states) == [("failed", "internal"), ("sent", "")]
    assert str(SetAsideItem.objects.get()) == f"deliveries {poison.pk}"


def test_a_clock_that_is_set_back_delays_no_delivery(connect, witness, deliver, monkeypatch):
    destination = connect("webhook")
    witness("札幌市で火事"), witness("那覇市で火事")
    deliver()  # which leaves a pause, and a delivery that is due
    set_clock(monkeypatch, hours=-1)
    deliver()
    assert [each.state for each in destination.deliveries.all()] == ["sent", "sent"]
