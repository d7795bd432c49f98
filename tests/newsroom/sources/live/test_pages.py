import pytest
from django.urls import reverse

from newsroom.rules.models import Query
from newsroom.sources.live.views.urls import urlpatterns
from newsroom.sources.models import Source
from tests.mock_services.service import TOKEN

on_x = pytest.mark.parametrize("service", ["x"], indirect=True)


def test_every_route_has_its_role():
    assert {pattern.name: pattern.callback.required_role.name for pattern in urlpatterns} == (
        dict.fromkeys(["sources", "lift_cap", "restore_cap"], "EDITOR")
        | dict.fromkeys(["start_bluesky", "start", "pause", "test", "rules"], "TEAM_LEAD")
        | dict.fromkeys(["start_jma", "add_feed", "edit_feed", "remove_feed"], "TEAM_LEAD")
        | dict.fromkeys(["add", "edit", "remove"], "ADMIN")
    )


def test_a_new_source_is_paused_and_can_be_tested(client_for, admin, service):
    client = client_for(admin)
    entered = {"name": "new", "address": service.address + "/", "token": TOKEN}
    client.post(reverse("live:add", args=[service.kind]), entered)
    source = Source.objects.get(enabled=False, address=service.address)
    assert service.requests == []
    page = client.post(reverse("live:test", args=[source.id]), follow=True)
    assert "new answered as it should" in page.text


@on_x
def test_a_failed_test_says_why(client_for, team_lead, source, service):
    service.refuse(f"{service.stream_path}/rules", 402, body={"detail": "<b>No credits</b>"})
    page = client_for(team_lead).post(reverse("live:test", args=[source.id]), follow=True)
    assert "run out of credit. (HTTP 402 &lt;b&gt;No credits" in page.text


@on_x
def test_no_page_shows_the_token(client_for, admin, source):
    client = client_for(admin)
    edit = reverse("live:edit", args=[source.id])
    paths = ("/sources/", edit, f"{edit}rules/", f"{edit}remove/", "/admin/")
    pages = [client.get(path) for path in paths]
    pages.append(client.post(edit, {"address": "ftp://x", "token": TOKEN}))
    assert all(page.status_code == 200 and "s3cret" not in page.text for page in pages)


@on_x
def test_a_saved_token_stays_with_its_address(client_for, admin, source, state):
    client, edit = client_for(admin), reverse("live:edit", args=[source.id])
    Source.objects.update(cursor={"at": 1})
    client.post(edit, {"address": source.address, "daily_cap": 50})
    assert (state().token, state().daily_cap, state().cursor) == (TOKEN, 50, {"at": 1})
    assert "Enter the token" in client.post(edit, {"address": "other.example"}).text
    client.post(edit, {"address": "Other.example/home", "token": "new"})
    assert (state().address, state().token, state().cursor) == ("https://other.example", "new", {})


@pytest.mark.parametrize(
    ("address", "token", "cause"),
    [
        ("http://town.example", "abc", "only sent over https"),
        ("https://town.example/?i=abc", "", "without a password"),
        ("https://town.example:port", "", "starts with https://"),
        ("town..example", "", "starts with https://"),
        ("town.example", "ａｂｃ", "full-width"),
    ],
)
def test_a_bad_address_or_token_is_refused(client_for, admin, address, token, cause):
    entered = {"name": "new", "address": address, "token": token}
    assert cause in client_for(admin).post("/sources/add/misskey/", entered).text
    assert not Source.objects.exists()


def test_an_empty_desk_offers_bluesky_in_one_click(client_for, team_lead, editor, settings):
    client, start = client_for(team_lead), reverse("live:start_bluesky")
    assert start in client.get("/posts/").text
    assert start not in client_for(editor).get("/posts/").text
    assert not Source.objects.exists()
    client.post(start)
    client.post(start)
    source = Source.objects.get()
    assert (source.enabled, source.japanese_only) == (True, True)
    assert source.address == settings.BLUESKY_URL


@on_x
def test_drafted_rules_cost_nothing_until_saved(client_for, team_lead, source):
    client, path = client_for(team_lead), reverse("live:rules", args=[source.id])
    query = Query.objects.create(name="Smoke", source="黒煙 OR 白煙")
    asked = {"draft": "", "rules": "冠水", "queries": query.id, "places": "新宿、渋谷"}
    drafted = client.post(path, asked).context["form"]["rules"].value()
    assert drafted == "冠水\n(黒煙 OR 白煙) (新宿 OR 渋谷) lang:ja -is:retweet"
    assert [rule.value for rule in source.rules.all()] == ["火事 lang:ja"]
    assert "Line 3 has 1025" in client.post(path, {"rules": f"{drafted}\n{'火' * 1025}"}).text
    client.post(path, {"rules": drafted})
    assert [rule.value for rule in source.rules.all()] == drafted.splitlines()


@on_x
def test_removing_a_stream_withdraws_only_its_rules(client_for, admin, source, service):
    service.rules = [{"id": "1", "value": "野球"}, {"id": "2", "value": "火", "tag": "hinomi-test"}]
    Source.objects.update(lease="a process")
    client_for(admin).post(reverse("live:remove", args=[source.id]))
    assert ([rule["id"] for rule in service.rules], Source.objects.count()) == (["1"], 0)


@pytest.mark.parametrize("service", ["misskey"], indirect=True)
def test_a_misskey_token_that_lacks_its_permission_can_be_removed(
    client_for, admin, service, source, state
):
    client, edit, test = client_for(admin), f"/sources/{source.id}/", f"/sources/{source.id}/test/"
    service.permissions = set()
    assert "refused access" in client.post(test, follow=True).text
    assert "read:account" in client.get(edit).text
    client.post(edit, {"address": source.address, "clear_token": "on"})
    assert state().token == ""
    assert "answered as it should" in client.post(test, follow=True).text
