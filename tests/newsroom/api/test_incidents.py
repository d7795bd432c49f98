import json

import pytest

from newsroom.api.endpoints.incidents import IncidentSerializer
from newsroom.incidents.records import incident_record


@pytest.fixture
def nakano(make_incident):
    return make_incident()


@pytest.fixture
def sakai(make_incident):
    return make_incident("堺市", "大阪府", 34.57, 135.48)


def test_incidents_are_listed_with_all_that_an_export_has(api, nakano, sakai):
    listed = api.walk("incidents/", limit=1)
    assert sorted(incident["id"] for incident in listed) == [nakano.pk, sakai.pk]
    assert [incident["witnesses"] for incident in listed] == [2, 2]
    assert set(IncidentSerializer().fields) == set(incident_record(nakano))
    timeline = api.walk(f"incidents/{sakai.pk}/posts/", limit=1)
    assert [(row["standing"], row["post"]["author"]) for row in timeline] == [
        ("witness", "a堺市"),
        ("witness", "b堺市"),
    ]


def test_geojson_has_longitude_first_and_takes_the_filters(api, nakano, sakai):
    answer = api.get("exports/incidents.geojson", {"where": "大阪府"})
    assert answer["Content-Type"] == "application/geo+json"
    [feature] = json.loads(answer.getvalue())["features"]
    assert feature["id"] == sakai.pk
    assert feature["geometry"]["coordinates"] == pytest.approx([135.48, 34.57])


def test_decisions_are_logged_in_the_name_of_the_user(api, nakano, sakai):
    address = f"incidents/{nakano.pk}/"
    decided = {"status": "checking", "headline": "中野で火災", "assignee": "editor"}
    assert api.patch(address, decided | {"assignee": "nobody"}).status_code == 400
    assert api.patch(address, decided).json().items() > decided.items()
    assert [each["id"] for each in api.walk("incidents/", assignee="editor")] == [nakano.pk]
    assert api.patch(address, {"assignee": ""}).json()["assignee"] == ""

    note = api.post(address + "notes/", {"text": "消防に確認中"}).json()
    log = api.walk(address + "notes/")
    assert [line["event"] for line in log] == ["status", "renamed", "assigned", "assigned", "note"]
    assert log[-1] == note
    assert note["editor"] == "editor"


def test_a_merged_incident_is_found_under_its_old_id_and_splits_again(api, nakano, sakai):
    posts = list(sakai.reports.values_list("post", flat=True))
    assert api.post(f"incidents/{nakano.pk}/merge/", {"other": sakai.pk}).json()["posts"] == 4
    assert api.get(f"incidents/{sakai.pk}/").json()["id"] == nakano.pk
    split = api.post(f"incidents/{nakano.pk}/split/", {"posts": posts}).json()
    assert (split["posts"], split["prefectures"]) == (2, ["大阪府"])
