import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from newsroom.rules import urls
from newsroom.rules.changes import remove_expired, remove_rules, save_rule
from newsroom.rules.models import Change, DeclinedPhrase, Mute, Phrase, Query, WatchedAccount
from newsroom.rules.rulebook import load_rulebook
from tests.page_forms import form_values, values_in

HOSTILE = "<img src=x>"
NEW_PHRASE = {"kind": "tv", "lines": "夜回り日記\n半鐘の夜"}
# Each route: what is posted to it, or None for a GET; and its most queries, login included.
ROUTES = {
    "queries/": (None, 3),
    "queries/new/": (None, 2),
    "queries/new/preview/": ({"source": "煙", "enabled": "on"}, 8),
    "queries/<int:query_id>/": (None, 3),
    "queries/<int:query_id>/preview/": ({"source": "煙", "enabled": "on"}, 10),
    "queries/<int:query_id>/remove/": ({}, 22),
    "phrases/": (None, 6),
    "phrases/<int:phrase_id>/": (None, 5),
    "phrases/remove/": ({"phrase": [1, 2, 3]}, 14),
    "phrases/export.<slug:format>": (None, 5),
    "phrases/add/": (NEW_PHRASE, 17),
    "phrases/preview/": (NEW_PHRASE, 5),
    "phrases/dialog/": (None, 2),
    "suggestions/": (None, 9),
    "suggestions/accept/": ({"text": "夜回り日記", "kind": "tv"}, 16),
    "suggestions/decline/": ({"text": "夜回り日記"}, 3),
    "suggestions/declined/": (None, 4),
    "suggestions/declined/<int:declined_id>/allow/": ({}, 3),
    "mutes/": (None, 4),
    "mutes/dialog/<int:post_id>/": (None, 4),
    "mutes/<int:mute_id>/remove/": ({}, 13),
    "accounts/": (None, 5),
    "accounts/new/": ({"author": "city_pr", "mark": "official"}, 18),
    "accounts/<int:account_id>/": (None, 3),
    "accounts/export.<slug:format>": (None, 5),
    "accounts/dialog/<int:post_id>/": (None, 4),
    "accounts/<int:account_id>/remove/": ({}, 13),
    "history/": (None, 4),
    "history/<int:change_id>/revert/": ({}, 15),
}


@pytest.fixture
def visit(team_lead, reviewed):
    """Requests a route, on a desk with a dozen of everything."""
    for number in range(12):
        name = f"{HOSTILE}{number}櫓"
        post = reviewed(f"煙 {name} #櫓の番人", "noise", "fiction", author=f"a{name}")
        reviewed(f"煙 {name}")
        save_rule(query := Query(name=name, source="煙"), team_lead)
        save_rule(phrase := Phrase(kind="tv", text=name), team_lead)
        save_rule(mute := Mute(author=name, note=name), team_lead)
        save_rule(
            account := WatchedAccount(author=f"a{number}", mark="local", name=name), team_lead
        )
    change = save_rule(Mute(author="reverted"), team_lead)
    values = {"query_id": query.pk, "phrase_id": phrase.pk, "mute_id": mute.pk, "format": "csv"}
    values |= {"post_id": post.pk, "change_id": change.pk, "account_id": account.pk}
    values["declined_id"] = DeclinedPhrase.objects.create(folded=name).pk

    def request(client, route):
        path = "/rules/" + re.sub(r"<\w+:(\w+)>", lambda found: str(values[found[1]]), route)
        data, _queries = ROUTES[route]
        response = client.get(path) if data is None else client.post(path, data)
        return response.status_code, response.getvalue().decode()

    return request


def test_every_route_is_covered_here():
    assert {str(route.pattern) for route in urls.urlpatterns} == set(ROUTES)


def test_each_route_works_in_a_few_queries(
    team_lead, visit, client_for, django_assert_max_num_queries
):
    client = client_for(team_lead)
    for route in ROUTES:
        with django_assert_max_num_queries(ROUTES[route][1], info=route):
            status, body = visit(client, route)
        assert status in (200, 302), route
        assert "export" in route or not re.search(r"<img src=x|<style|\sstyle=", body), route


def test_the_admin_site_has_no_way_round_the_history(client_for, admin):
    assert "/admin/rules/" not in client_for(admin).get("/admin/").text


def test_a_broken_query_is_explained_and_kept_in_the_form(lead_client):
    page = lead_client.post(reverse("rules:query"), {"name": "Bad", "source": "(火事"})
    assert "at character 1" in page.text
    assert "(火事</textarea>" in page.text
    preview = lead_client.post(reverse("rules:preview_query"), {"source": "煙 (火事"})
    assert "<mark>(</mark>" in preview.text
    assert not Change.objects.exists()


def test_a_mistyped_operator_is_refused_unless_it_is_stored_already(lead_client):
    page = lead_client.post(reverse("rules:query"), {"name": "Fire", "source": "火事、火災"})
    assert "write OR" in page.text
    assert not Change.objects.exists()

    query = Query.objects.create(name="Flights", source="東京-大阪")
    query.name = "Routes"
    save_rule(query, None)
    assert query.pk in load_rulebook().queries.match("東京-大阪が欠航")


@pytest.mark.parametrize("action", ["expired", "changed"])
def test_a_revert_says_that_it_makes_a_phrase_permanent(lead_client, team_lead, action):
    phrase = Phrase.objects.create(kind="tv", text="櫓の番人")
    phrase.expires_at = timezone.now() + timedelta(hours=1)
    save_rule(phrase, team_lead)
    if action == "expired":
        Phrase.objects.filter(pk=phrase.pk).update(expires_at=timezone.now())
        remove_expired()
        assert "Bring back for good" in lead_client.get(reverse("rules:history")).text
    address = reverse("rules:revert", args=[Change.objects.get(action=action).pk])
    page = lead_client.post(address, follow=True)
    assert "in force until removed: 1." in page.text
    assert "Never" in str(page.context["rows"][0][1])


def test_a_revert_says_that_the_expiry_has_passed(lead_client, team_lead):
    phrase = Phrase.objects.create(kind="tv", text="櫓の番人", expires_at=timezone.now())
    address = reverse("rules:revert", args=[remove_rules([phrase], team_lead).pk])
    assert "earlier expiry has passed: 1." in lead_client.post(address, follow=True).text


STALE_FORMS = [
    (Query, {"name": "Bears", "source": "熊"}, "source"),
    (Phrase, {"kind": "tv", "text": "櫓の番人"}, "text"),
]


@pytest.mark.parametrize(("model", "fields", "field"), STALE_FORMS)
def test_two_team_leads_do_not_overwrite_each_other(lead_client, model, fields, field):
    stored = model.objects.filter(pk=model.objects.create(**fields).pk)
    address = reverse(f"rules:{model._meta.model_name}", args=[stored.get().pk])
    form = form_values(lead_client, address)
    assert lead_client.post(address, form | {field: "半鐘の夜"}).status_code == 302
    refusal = lead_client.post(address, form | {field: "夜回り日記"})
    assert ": 半鐘の夜" in refusal.text
    assert getattr(stored.get(), field) == "半鐘の夜"
    lead_client.post(address, values_in(refusal.text))
    assert getattr(stored.get(), field) == "夜回り日記"


@pytest.mark.parametrize(("model", "fields", "field"), STALE_FORMS)
def test_saving_a_rule_that_has_gone_keeps_what_was_typed(lead_client, model, fields, field):
    rule = model.objects.create(**fields)
    address = reverse(f"rules:{model._meta.model_name}", args=[rule.pk])
    form = form_values(lead_client, address)
    rule.delete()
    page = lead_client.post(address, form | {field: "夜回り日記"}).text
    assert "Not saved" in page
    assert "夜回り日記" in page


def test_removing_a_query_asks_first(lead_client):
    query = Query.objects.create(name="Bears", source="熊")
    address = reverse("rules:remove_query", args=[query.pk])
    assert f'href="{address}"' in lead_client.get(reverse("rules:query", args=[query.pk])).text
    assert "Remove “Bears”?" in lead_client.get(address).text
    assert not Change.objects.exists()
    assert "Removed “Bears”" in lead_client.post(address, follow=True).text


@pytest.mark.parametrize(
    ("route", "text"),
    [
        ("remove_query", "removed already"),
        ("unmute", "ended already"),
        ("preview_query", "As typed"),
    ],
)
def test_acting_on_a_rule_that_has_gone_is_no_error(lead_client, route, text):
    address = reverse(f"rules:{route}", args=[9999])
    assert text in lead_client.post(address, {"source": "熊"}, follow=True).text


def test_a_phrase_that_hits_leads_is_added_only_once_that_has_been_seen(lead_client, reviewed):
    reviewed("駅前が赤い海みたいに燃えてる")
    address, form = reverse("rules:add_phrases"), {"kind": "idiom", "lines": "赤い海\n財布が大火傷"}
    warning = lead_client.post(address, form | {"confirm": "of another warning"})
    assert "“赤い海” hits 1 confirmed lead" in warning.text
    assert not Change.objects.exists()

    lead_client.post(address, form | {"harmless": warning.context["warnings"]})
    assert Phrase.objects.latest("id").text == "財布が大火傷"
    lead_client.post(address, form | {"confirm": warning.context["warnings"]})
    assert Phrase.objects.latest("id").text == "赤い海"


def test_editing_a_phrase_warns_of_leads_too(lead_client, reviewed):
    reviewed("駅前が赤い海みたいに燃えてる")
    phrase = Phrase.objects.create(kind="idiom", text="青い海")
    address, form = reverse("rules:phrase", args=[phrase.pk]), {"kind": "idiom", "text": "赤い海"}
    assert "Save anyway" in lead_client.post(address, form).text
    assert not Change.objects.exists()
    lead_client.post(address, form | {"confirm": "赤い海"})
    assert Phrase.objects.get(pk=phrase.pk).folded == "赤い海"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04 cut off", "not an xlsx"), (b"\n\n", "nothing to add")]
)
def test_a_file_without_phrases_says_why(lead_client, content, cause):
    form = {"kind": "tv", "file": SimpleUploadedFile("list.xlsx", content)}
    assert cause in lead_client.post(reverse("rules:add_phrases"), form).text


def test_search_ignores_width_and_narrows_the_export(lead_client):
    Phrase.objects.create(kind="tv", text="Tower99")
    rows = lead_client.get("/rules/phrases/?q=ｔｏｗｅｒ９").context["rows"]
    assert [phrase.text for phrase, _condition in rows] == ["Tower99"]
    file = lead_client.get("/rules/phrases/export.csv?q=tower9").getvalue()
    assert file.decode("utf-8-sig").split() == ['"text","list","expires"', '"Tower99","tv",""']


def test_a_muted_author_leaves_the_desk_until_unmuted(lead_client, make_post):
    card = f'id="post-{make_post(score=0.9, author="bot").pk}"'
    lead_client.post("/rules/mutes/", {"author": "@Bot"})
    assert "muted already" in lead_client.post("/rules/mutes/", {"author": "BOT"}).text
    assert card not in lead_client.get("/posts/").text
    lead_client.post(reverse("rules:unmute", args=[Mute.objects.get().pk]))
    assert card in lead_client.get("/posts/").text


def test_only_team_leads_have_the_buttons_on_a_card(lead_client, client_for, editor, make_post):
    make_post(score=0.9, author="bot")
    assert "Mute author" in lead_client.get("/posts/").text
    assert "Mute author" not in client_for(editor).get("/posts/").text


def test_a_search_points_out_a_mistyped_operator(lead_client, make_post):
    card = f'id="post-{make_post("東京-大阪が欠航", score=0.9).pk}"'
    assert "put spaces around OR" in lead_client.get("/search/?q=火事OR火災").text
    assert card in lead_client.get("/search/?q=東京-大阪").text


def test_a_bluesky_author_is_muted_by_the_handle_on_their_card(team_lead, client_for, make_post):
    make_post(network="bluesky", author="did:plc:a", author_handle="shop.example")
    client_for(team_lead).post("/rules/mutes/", {"author": "@Shop.example"})
    assert Mute.objects.get().author == "did:plc:a"
