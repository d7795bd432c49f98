"""Send now, and acknowledging urgent alerts."""

import pytest

from newsroom.alerts.models import Delivery, Destination, Emergency
from newsroom.incidents import editing
from newsroom.incidents.verification import verify
from newsroom.posts.choices import damage_bits
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from tests.mock_services.receivers import HOOK

pytestmark = pytest.mark.both_setups

HTMX = {"HX-Request": "true"}


@pytest.fixture
def hook(receivers, in_browser):
    """An address that no rule sends to."""
    address = receivers.addresses["webhook"]
    return Destination.objects.create(kind="webhook", name="News", address=address, language="en")


def test_a_story_is_sent_with_what_is_confirmed_apart(
    hook, receivers, witness, deliver, client_for, editor, team_lead
):
    seen = witness("札幌市で火事、倉庫から炎", damage=damage_bits(["fire"]))
    rumour = witness("札幌市の火事、けが人もいるみたい", harm="hurt")
    verify(seen, editor, state="verified")
    incident = editing.set_status(seen.report.incident, team_lead, "confirmed")
    client, address = client_for(editor), f"/alerts/send/{incident.pk}/"
    assert "Sent to News" in client.post(address, {"note": "Crew\nnow"}, headers=HTMX).text
    deliver()

    [sent] = receivers.asked(HOOK)
    opening, confirmed, unconfirmed = sent["message"].split("■")
    assert sent["title"] == f"From {editor}: Fire, 札幌市"
    assert opening.startswith("Crew now\n2 witnesses")
    assert all(each in confirmed for each in (seen.text, f"{team_lead} has confirmed", "Fire"))
    assert rumour.text in unconfirmed
    assert ("hurt" in confirmed.lower(), "hurt" in unconfirmed.lower()) == (False, True)
    assert (sent["kind"], sent["incidents"][0]["id"]) == ("story", incident.pk)
    incident.refresh_from_db()
    assert (incident.status, incident.notes.last().editor) == ("reported", editor)

    erase_posts(Post.objects.filter(id=rumour.pk))
    page = client.get(address).text
    assert f"Sent by {editor}" in page
    assert rumour.text not in page


def test_sending_confirms_nothing_and_is_not_done_twice(
    in_browser, witness, client_for, editor, team_lead
):
    address = f"/alerts/send/{witness().report.incident_id}/"
    client_for(editor).post(address)
    again = client_for(team_lead).post(address, headers=HTMX)
    assert (again.status_code, f"{editor} has just sent this" in again.text) == (409, True)
    client_for(team_lead).post(address, {"note": "Police confirm"})
    for delivery in in_browser.deliveries.all():
        assert "■ Confirmed\nNothing" in "\n".join(delivery.wordings["en"]["lines"])
    assert Delivery.objects.count() == 2


@pytest.mark.parametrize("marks", [{"life_at_risk": True}, {"importance": "urgent"}])
def test_the_first_to_acknowledge_does_so_for_everyone(
    hook, make_rule, witness, time_passes, client_for, editor, team_lead, marks
):
    Destination.objects.filter(id=hook.pk).update(escalate_after=5)
    make_rule()
    witness(**marks)
    [alert] = client_for(editor).get("/alerts/feed/").json()["alerts"]
    for user in (editor, team_lead):
        client_for(user).post(alert["acknowledge"])
    [alert] = client_for(team_lead).get("/alerts/feed/").json()["alerts"]
    assert alert["title"].startswith(f"Acknowledged by {editor}")
    assert (alert["urgent"], alert["acknowledge"]) == (False, "")
    assert f"Acknowledged by {editor}" in client_for(team_lead).get("/alerts/").text
    time_passes(minutes=6)
    assert not hook.deliveries.exists()


def test_unacknowledged_it_goes_once_to_the_second_address_and_stays_on_screen(
    hook, receivers, make_rule, witness, time_passes, deliver, client_for, editor
):
    Destination.objects.filter(id=hook.pk).update(escalate_after=5)
    make_rule()
    witness("那覇市で火事")
    plea = witness("札幌市で火事、逃げられない", life_at_risk=True)
    for minutes, messages in ((4, 0), (2, 1), (60, 1)):
        time_passes(minutes=minutes)
        deliver()
        assert len(receivers.asked(HOOK)) == messages
    [sent] = receivers.asked(HOOK)
    assert sent["title"] == "Not acknowledged · Life at risk: 札幌市"
    assert (sent["kind"], sent["incidents"][0]["id"]) == ("escalation", plea.report.incident_id)
    client = client_for(editor)
    assert len(client.get("/alerts/feed/").json()["alerts"]) == 1
    client.post(f"/alerts/send/{plea.report.incident_id}/")
    assert Emergency.objects.get().acknowledged_by == editor
