import json

import pytest

from newsroom.api.endpoints.incidents import IncidentSerializer
from newsroom.incidents.disasters import open_disaster
from newsroom.incidents.records import incident_record
from newsroom.posts.choices import damage_bits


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


def test_a_post_names_its_incident_and_a_merge_is_undone_through_the_log(api, nakano, sakai):
    post = f"posts/{sakai.best_post_id}/"
    api.post(f"incidents/{nakano.pk}/merge/", {"other": sakai.pk})
    assert api.get(post).json()["incident"] == nakano.pk
    [merged] = api.walk(f"incidents/{nakano.pk}/notes/")
    assert api.post(f"notes/{merged['id']}/undo/").json()["posts"] == 2
    assert api.get(post).json()["incident"] == sakai.pk
    assert api.post(f"notes/{merged['id']}/undo/").status_code == 400


def test_a_disaster_has_its_incidents_and_its_counts_by_municipality(api, nakano, sakai):
    sakai.reports.update(harm="hurt", damage=damage_bits(["fire"]))
    disaster = open_disaster("quake", sakai.first_at, sakai.area, name="大阪府の地震")
    assert [each["headline"] for each in api.walk("disasters/")] == ["大阪府の地震"]
    assert [each["id"] for each in api.walk("incidents/", disaster=disaster.pk)] == [sakai.pk]
    [town] = api.get(f"disasters/{disaster.pk}/").json()["municipalities"]
    assert (town["prefecture"], town["harm"], town["damage"]) == (
        "大阪府",
        {"hurt": 2},
        {"fire": 2},
    )
    exported = api.get("exports/municipalities.jsonl", {"disaster": disaster.pk})
    assert json.loads(exported.getvalue())["fire"] == 2
    assert api.get("exports/municipalities.csv", {"disaster": disaster.pk + 1}).status_code == 400
