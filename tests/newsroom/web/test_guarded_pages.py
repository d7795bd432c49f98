"""The stale guard and the confirmation, on the smaller pages that use them."""

import pytest

from newsroom.accounts.models import User
from newsroom.desk.board import add_column
from newsroom.incidents.region import desk_prefectures, set_desk_prefectures
from newsroom.places.models import FileKind, PlaceFile
from newsroom.sources.live.x.rules import save_rules
from newsroom.sources.models import Source
from tests.page_forms import form_values, values_in


@pytest.fixture
def client(admin, client_for):
    return client_for(admin)


@pytest.fixture
def source(db):
    return Source.objects.create(name="X", kind="x-search", address="https://x.test", token="old")


def test_the_region(client):
    typed = form_values(client, "/incidents/region/") | {"prefectures": ["東京都"]}
    set_desk_prefectures(["北海道", "青森県"])
    refusal = client.post("/incidents/region/", typed).text
    assert "Prefectures: 北海道, 青森県" in refusal
    assert client.post("/incidents/region/", values_in(refusal)).status_code == 302
    assert desk_prefectures() == ["東京都"]


def test_preferences(client):
    typed = form_values(client, "/preferences/") | {"theme": "dark"}
    User.objects.update(always_blur=True)
    client.post("/preferences/", values_in(client.post("/preferences/", typed).text))
    assert User.objects.values_list("theme", "always_blur").get() == ("dark", True)


def test_a_source_keeps_its_tokens_to_itself(client, source):
    url = f"/sources/{source.pk}/"
    typed = form_values(client, url) | {"daily_cap": 5000, "token": "typed-token"}
    Source.objects.update(token="colleagues-token")
    refusal = client.post(url, typed).text
    assert "was changed after" in refusal
    assert Source.objects.get().token == "colleagues-token"
    source.delete()
    gone = client.post(url, typed).text
    assert "https://x.test" in gone
    assert "-token" not in refusal + gone


def test_x_rules_are_guarded_across_a_draft(client, source):
    url = f"/sources/{source.pk}/rules/"
    typed = form_values(client, url) | {"draft": "", "places": "中野"}
    save_rules(source, ["地震"])
    assert "Rules: 地震" in client.post(url, values_in(client.post(url, typed).text)).text
    assert source.rules.get().value == "地震"


def test_a_column_is_added_once_and_its_filters_are_guarded(client, admin):
    for _ in range(2):
        client.post("/board/add/", {"name": "火事", "request_key": "one"})
    assert admin.columns.count() == 1
    url = f"/board/{add_column(admin, '雨', '').pk}/edit/"
    typed = form_values(client, url) | {"name": "大雨"}
    admin.columns.update(filters="q=冠水")
    refusal = client.post(url, typed).text
    assert "Filters: Words: 冠水" in refusal
    assert client.post(url, values_in(refusal)).status_code == 302


def test_removing_a_place_file_asks_first(client):
    kind = next(iter(FileKind))
    PlaceFile.objects.create(kind=kind, count=0, sites=[])
    url = f"/places/{kind.value}/remove/"
    assert f'href="{url}"' in client.get("/places/").text
    assert f"Remove {kind.label}?" in client.get(url).text
    assert PlaceFile.objects.exists()
    client.post(url)
    assert not PlaceFile.objects.exists()
