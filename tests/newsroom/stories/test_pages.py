import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from newsroom.incidents import editing
from newsroom.incidents.briefing import brief
from newsroom.incidents.models import Incident, Verification
from newsroom.incidents.verification import verify
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.stories import urls
from tests.incident_posts import PLEA, arrive, group, incident_of, tell
from tests.page_forms import form_values, values_in

READS = {"list", "map", "pins", "handover", "region", "verification"} | {
    *("incident", "summary", "evidence", "log", "posts", "point", "brief")
}
TESTED_APART = ("undo", "triage", "look", "routine", "disaster")


def address(name, post):
    [pattern] = [route.pattern for route in urls.incident_patterns if route.name == name]
    known = {"incident_id": incident_of(post).pk, "post_id": post.pk, "note_id": 0}
    return reverse(f"incidents:{name}", kwargs={key: known[key] for key in pattern.converters})


@pytest.mark.parametrize(
    "name",
    sorted({r.name for r in urls.incident_patterns if not r.name.startswith(TESTED_APART)} - READS),
)
def test_an_action_ignores_get_and_survives_an_empty_form(name, client_for, editor):
    post = tell("中野区で火事")
    url = address(name, post)
    assert client_for(editor).get(url).status_code in (302, 405)
    assert not incident_of(post).handled
    assert client_for(editor).post(url, follow=True).status_code == 200


@pytest.mark.parametrize("name", sorted(READS))
def test_its_queries_do_not_grow(name, client_for, team_lead):
    client, counts = client_for(team_lead), []
    for towns in (["中野区"], ["中野区", "札幌市", "那覇市"] * 3):
        post, *_ = arrive([f"{town}で火事" for town in towns], picture="https://example.com/a.jpg")
        group()
        verify(post, team_lead, state="verified")
        url = address(name, post)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_regional_desk_sees_its_prefectures_and_a_lane(client_for, team_lead):
    ours, far, unknown = tell("中野区で火事"), tell("札幌市で火事"), tell("隣の家が燃えてる")
    plea = tell(PLEA.format("自宅"), "other")
    client = client_for(team_lead)

    def posts(query=""):
        return {id for id, _ in client.get(f"/posts/{query}").context["rows"]}

    assert posts() == {ours.pk, far.pk, unknown.pk, plea.pk}
    client.post("/incidents/region/", {"prefectures": ["東京都", "千葉県"]})
    assert posts() == {ours.pk, plea.pk}
    assert posts("?where=unknown") == {unknown.pk, plea.pk}
    assert posts("?where=北海道") == {far.pk}
    page = client.get("/incidents/").context
    assert page["incidents"] == [incident_of(plea), incident_of(ours)]
    assert list(page["lane"]) == [incident_of(unknown)]
    pins = client.get("/incidents/pins/").json()["pins"]
    assert [pin["id"] for pin in pins] == [incident_of(ours).pk]


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("pin", {"prefecture": "東京都", "lat": "35"}, "both the latitude"),
        ("pin", {"prefecture": "東京都", "lat": "nan", "lon": "1"}, "Latitude"),
        ("merge", {"other": "9" * 30}, "no such incident"),
        ("note", {"text": "あ" * 2001}, "at most 2000"),
        ("status", {"status": "aired"}, "valid choice"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(name, fields, cause, client_for, editor):
    post = tell("中野区で火事")
    assert cause in client_for(editor).post(address(name, post), fields, follow=True).text
    assert not incident_of(post).handled


def test_a_stale_verification_is_refused_and_then_saved_knowingly(client_for, editor, team_lead):
    post = tell("中野区で火事")
    client, url = client_for(editor), address("verification", post)
    typed = form_values(client, url) | {"permission": "granted", "credit": "視聴者提供"}
    verify(post, team_lead, state="false", permission="refused", note="別の火事の写真")
    refusal = client.post(url, typed).text
    assert "Permission for pictures: Refused" in refusal
    assert "How it was checked: 別の火事の写真" in refusal
    stored = Verification.objects.values_list("state", "permission", "credit")
    assert stored.get() == ("false", "refused", "")
    client.post(url, values_in(refusal))
    assert stored.get() == ("false", "granted", "視聴者提供")


def test_a_replaced_finding_stays_in_the_history_the_log_and_the_brief(client_for, editor, admin):
    post, client = tell("中野区で火事"), client_for(editor)
    for _ in range(2):
        verify(post, admin, state="false", permission="refused", note="別の火事の写真")
    finding = "False · Pictures: Refused · 別の火事の写真"
    assert finding not in brief(incident_of(post))
    verify(post, editor, state="verified", permission="granted", credit="山田提供", note="")
    assert f"admin: {finding}" in brief(incident_of(post))
    assert client.get(address("verification", post)).text.count(finding) == 1
    assert f"Post checked</a>: {finding}" in client.get(address("incident", post)).text
    erase_posts(Post.objects.all())
    assert "山田提供" not in client.get(address("verification", post)).text


def test_a_verification_of_a_post_that_has_gone_keeps_its_note(client_for, editor, make_post):
    client, url = client_for(editor), f"/incidents/posts/{(post := make_post()).pk}/"
    typed = form_values(client, url) | {"note": "消防に確認"}
    post.delete()
    assert "消防に確認" in client.post(url, typed, headers={"HX-Request": "true"}).text


@pytest.mark.parametrize(
    ("name", "theirs", "mine", "shown"),
    [
        ("rename", {"title": "中野で全焼"}, {"title": "中野でぼや"}, "Headline: 中野で全焼"),
        ("pin", {"place": "中野5丁目"}, {"place": "中野2丁目"}, "Place: 中野5丁目"),
    ],
)
def test_a_stale_headline_or_pin_is_refused_and_kept(name, theirs, mine, shown, client_for, editor):
    post, client, [field] = tell("中野区で火事"), client_for(editor), mine
    opened = form_values(client, address("incident", post), field)
    client.post(address(name, post), opened | theirs)
    refusal = client.post(address(name, post), opened | mine).text
    assert shown in refusal
    assert getattr(incident_of(post), field) == theirs[field]
    assert client.post(address(name, post), values_in(refusal, field)).status_code == 302
    assert getattr(incident_of(post), field) == mine[field]


def test_a_stale_assignee_status_or_unpin_is_refused(client_for, editor, team_lead):
    post, client = tell("中野区で火事"), client_for(editor)
    page = client.get(address("incident", post))
    editing.assign(incident_of(post), team_lead, team_lead)
    editing.set_status(incident_of(post), team_lead, "confirmed")
    editing.set_pin(incident_of(post), team_lead, "中野5丁目", "東京都", None)
    status = {"opened_with": page.context["status_form"]["opened_with"].value()}
    for name, sent, shown in [
        ("assign", values_in(page.text, "assignee") | {"assignee": editor.pk}, "to: team_lead"),
        ("status", status | {"status": "dismissed"}, "Status: Confirmed"),
        ("unpin", values_in(page.text, "place"), "Place: 中野5丁目"),
    ]:
        assert shown in client.post(address(name, post), sent).text
    incident = incident_of(post)
    assert (incident.assignee, incident.status, incident.pinned) == (team_lead, "confirmed", True)


def test_a_place_that_moved_with_the_posts_does_not_refuse_a_pin(client_for, editor):
    post, client = tell("中野区で火事"), client_for(editor)
    opened = form_values(client, address("incident", post), "place")
    Incident.objects.update(place="中野区本町")
    assert client.post(address("pin", post), opened | {"place": "中野駅"}).status_code == 302


def test_a_refused_pin_comes_back_filled(client_for, editor):
    typed = {"place": ["中野5丁目"], "prefecture": ["東京都"], "lat": ["35.7"], "lon": [""]}
    refusal = client_for(editor).post(address("pin", tell("中野区で火事")), typed).text
    assert values_in(refusal, "place").items() >= typed.items()
    assert '<details id="correct-pin" open>' in refusal


def test_incidents_are_exported(client_for, editor, tmp_path):
    placed, _ = tell("=中野区で火事"), tell("電車が止まってる", "rail", ago=60)
    client = client_for(editor)
    geojson = json.loads(b"".join(client.get("/export/incidents.geojson")))
    first, second = geojson["features"]
    incident = incident_of(placed)
    assert first["geometry"] == {"type": "Point", "coordinates": [incident.lon, incident.lat]}
    assert (first["properties"]["prefectures"], second["geometry"]) == (["東京都"], None)
    assert "'=中野区で火事" in b"".join(client.get("/export/incidents.csv")).decode()
    assert client.get("/export/incidents.csv?where=Mars").status_code == 400
    call_command("export", tmp_path / "rail.geojson", incidents=True, filter="category=rail")
    assert json.loads((tmp_path / "rail.geojson").read_text())["features"] == [second]
