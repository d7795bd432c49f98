import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from newsroom.incidents.models import Verification
from newsroom.incidents.verification import verify
from newsroom.stories import urls
from tests.incident_posts import PLEA, arrive, group, incident_of, tell

READS = {"list", "map", "pins", "handover", "region", "incident", "summary", "verification"}


def address(name, post):
    [pattern] = [route.pattern for route in urls.urlpatterns if route.name == name]
    known = {"incident_id": incident_of(post).pk, "post_id": post.pk}
    return reverse(f"incidents:{name}", kwargs={key: known[key] for key in pattern.converters})


@pytest.mark.parametrize("name", sorted({route.name for route in urls.urlpatterns} - READS))
def test_an_action_refuses_get_and_survives_an_empty_form(name, client_for, editor):
    url = address(name, tell("中野区で火事"))
    assert client_for(editor).get(url).status_code == 405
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
        return {id for id, _ in client.get(f"/{query}").context["rows"]}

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


def test_a_stale_form_does_not_undo_a_colleagues_finding(client_for, editor, team_lead):
    post = tell("中野区で火事")
    verify(post, team_lead, state="false")
    fields = {"state": "", "initial-state": "", "permission": "asked", "initial-permission": ""}
    client_for(editor).post(address("verification", post), fields)
    assert Verification.objects.values_list("state", "permission").get() == ("false", "asked")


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
