import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from newsroom.accounts.models import Role
from newsroom.alerts import urls
from newsroom.alerts.models import AlertRule, Delivery, Destination
from newsroom.incidents.models import Incident
from tests.jobs import heartbeat
from tests.mock_services.receivers import SECRET, SLACK
from tests.page_forms import form_values, values_in

RULE = {"name": "Fires", "reach": "ours", "min_score": 0, "min_witnesses": 1, "enabled": "on"}
ROUTES = {
    "log": (Role.EDITOR, "get", None),
    "feed": (Role.EDITOR, "get", None),
    "delivery": (Role.EDITOR, "get", Delivery),
    "retry": (Role.EDITOR, "post", Delivery),
    "acknowledge": (Role.EDITOR, "post", Delivery),
    "send": (Role.EDITOR, "get", Incident),
    "rules": (Role.TEAM_LEAD, "get", None),
    "add_rule": (Role.TEAM_LEAD, "get", None),
    "preview": (Role.TEAM_LEAD, "post", None),
    "edit_rule": (Role.TEAM_LEAD, "get", AlertRule),
    "remove_rule": (Role.TEAM_LEAD, "get", AlertRule),
    "destinations": (Role.ADMIN, "get", None),
    "add_destination": (Role.ADMIN, "get", "slack"),
    "edit_destination": (Role.ADMIN, "get", Destination),
    "test_destination": (Role.ADMIN, "post", Destination),
    "remove_destination": (Role.ADMIN, "get", Destination),
}


def test_who_may_use_each_route_and_see_an_address(
    connect, witness, client, client_for, editor, team_lead, admin
):
    assert {route.name for route in urls.urlpatterns} == set(ROUTES)
    connect("slack")
    witness()
    clients = {user.role: client_for(user) for user in (editor, team_lead, admin)}
    for name, (needed, method, named) in ROUTES.items():
        argument = named.objects.last().pk if isinstance(named, type) else named
        address = reverse(f"alerts:{name}", args=[argument] if argument else [])
        assert getattr(client, method)(address).url.startswith("/login/")
        for role, logged_in in clients.items():
            answer = getattr(logged_in, method)(address)
            assert answer.status_code in ((200, 302) if role >= needed else (403,)), name
            assert (SECRET in answer.text) == (name == "edit_destination" and role == Role.ADMIN)


@pytest.mark.parametrize("path", ["/alerts/", "/alerts/feed/", "/alerts/rules/"])
def test_queries_do_not_grow(path, make_rule, witness, surge, time_passes, client_for, team_lead):
    make_rule()
    client, counts = client_for(team_lead), []
    for arrive in (witness, surge):
        arrive()
        time_passes(minutes=2)
        with CaptureQueriesContext(connection) as queries:
            client.get(path)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 8


def test_a_team_lead_previews_saves_and_removes_a_rule(in_browser, witness, client_for, team_lead):
    client = client_for(team_lead)
    witness(live=False)
    assert "fired 1 time" in client.post("/alerts/rules/preview/", RULE).text
    assert "fired 0 times" in client.post("/alerts/rules/preview/", RULE | {"query": "煙"}).text
    client.post("/alerts/rules/new/", RULE | {"destinations": in_browser.pk, "categories": "fire"})
    witness()
    [alert] = client.get("/alerts/feed/").json()["alerts"]
    assert "札幌市" in alert["title"]
    client.post(f"/alerts/rules/{AlertRule.objects.get().pk}/remove/")
    assert not AlertRule.objects.exists()
    assert client.get("/alerts/feed/").json()["alerts"] == [alert]


@pytest.mark.parametrize(
    "wrong",
    [
        {"query": "(火事"},
        {"min_witnesses": 0},
        {"min_score": 101},
        {"reach": "chosen"},
        {"categories": "ufo"},
        {"destinations": []},
    ],
)
def test_a_wrong_rule_is_refused(in_browser, client_for, team_lead, wrong):
    fields = RULE | {"destinations": in_browser.pk} | wrong
    assert "errorlist" in client_for(team_lead).post("/alerts/rules/new/", fields).text
    assert not AlertRule.objects.exists()


def test_an_admin_adds_an_address_and_tests_it(receivers, deliver, client_for, admin):
    client = client_for(admin)
    fields = {"name": "Night", "address": f" {receivers.addresses['slack']}\n", "language": "en"}
    client.post("/alerts/addresses/add/slack/", fields)
    client.post(f"/alerts/addresses/{Destination.objects.get(name='Night').pk}/test/")
    deliver()
    assert [sent["text"] for sent in receivers.asked(SLACK)] == ["Test"]


def test_pages_say_when_nothing_checks_the_rules(client_for, editor):
    heartbeat("alerts", 60, job="alerts.check", pid=1)
    heartbeat("alerts", job="alerts.send", pid=1)
    assert "No process is checking" in client_for(editor).get("/alerts/feed/").json()["troubles"][0]


def test_a_stale_rule_form_is_refused(connect, in_browser, client_for, team_lead):
    chat, rule, client = connect("slack"), AlertRule.objects.get(), client_for(team_lead)
    page = reverse("alerts:edit_rule", args=[rule.pk])
    opened = form_values(client, page)
    client.post(page, opened | {"destinations": [in_browser.pk, chat.pk], "categories": "fire"})
    refused = client.post(page, opened | {"name": "Night"}).text
    assert "Categories: Fire" in refused
    assert AlertRule.objects.get().name == rule.name
    client.post(page, values_in(refused))
    saved = AlertRule.objects.get()
    assert (saved.name, saved.categories, saved.destinations.count()) == ("Night", ["fire"], 2)


def test_a_stale_address_form_is_refused_without_the_new_address(connect, client_for, admin):
    hook, client = connect("webhook"), client_for(admin)
    page = reverse("alerts:edit_destination", args=[hook.pk])
    opened = form_values(client, page)
    client.post(page, opened | {"address": f"{hook.address}-rotated"})
    refused = client.post(page, opened | {"name": "Day desk"}).text
    assert "Address: ••••" in refused
    assert "-rotated" not in refused
    assert Destination.objects.get(pk=hook.pk).address == f"{hook.address}-rotated"
