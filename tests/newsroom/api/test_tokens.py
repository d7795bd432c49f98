import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from newsroom.accounts.models import Role, User
from newsroom.api import tokens
from newsroom.api.models import Token
from newsroom.web.models import Submission


def test_a_token_is_shown_once_and_kept_nowhere(client, client_for, editor):
    browser = client_for(editor)
    made = browser.post("/tokens/", {"name": "<b>collector"})
    secret = made.context["secret"]
    assert secret in made.text
    assert "no-store" in made["Cache-Control"]

    browser.post("/tokens/", {"shown": made.context["offered"].pk})
    later = browser.get("/tokens/").text
    assert "&lt;b&gt;collector" in later
    kept = [later, Token.objects.values().get(), dict(browser.session), browser.cookies]
    assert secret.removeprefix(tokens.PREFIX) not in str(kept)
    me = client.get("/api/v1/me/", headers={"Authorization": f"Token {secret}"})
    assert me.json() == {"username": "editor", "role": "editor"}
    assert Token.objects.get().used_at


def test_reloading_the_page_makes_no_second_token(client_for, editor):
    browser = client_for(editor)
    made = browser.post("/tokens/", {"name": "collector"})
    assert "collector" in browser.post("/tokens/", {"shown": made.context["offered"].pk}).text
    assert "of that name already" in browser.post("/tokens/", {"name": "collector"}).text
    assert Token.objects.count() == 1


def test_of_a_repeated_request_only_the_token_that_was_shown_lives(client_for, editor):
    browser, sent = client_for(editor), {"name": "collector", "request_key": "one"}
    shown, lost = (browser.post("/tokens/", sent).context for _ in range(2))
    assert not tokens.revocable_by(editor).exists()
    assert not Submission.objects.exists()
    assert tokens.authenticate_token(shown["secret"]) == Token.objects.get(pending=False)
    assert tokens.authenticate_token(lost["secret"]) is None
    assert "has lapsed" in browser.post("/tokens/", {"shown": lost["offered"].pk}).text


def test_a_token_whose_page_never_arrived_lapses(editor):
    _, secret = tokens.offer_token(editor, "collector")
    Token.objects.update(created_at=timezone.now() - 2 * tokens.PENDING_KEPT)
    assert tokens.authenticate_token(secret) is None
    tokens.issue_token(editor, "another")
    assert Token.objects.get().name == "another"


def test_revoking_asks_first(api, client_for, editor):
    asked = client_for(editor).get(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert "Revoke “program 1”?" in asked.text
    assert api.get("me/").status_code == 200


def test_a_user_has_only_so_many(editor, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    tokens.issue_token(editor, "one")
    with pytest.raises(ValidationError, match="Revoke one first"):
        tokens.issue_token(editor, "two")


@pytest.mark.parametrize(("who", "status"), [("editor", 401), ("team_lead", 200), ("admin", 401)])
def test_its_user_or_an_admin_revokes_it(request, api, client_for, who, status):
    browser = client_for(request.getfixturevalue(who))
    assert ("program 1" in browser.get("/tokens/").text) == (status == 401)
    browser.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert api.get("me/").status_code == status


def test_it_follows_its_user_at_once(api_for, team_lead):
    api = api_for(team_lead)
    assert api.get("queries/").status_code == 200
    User.objects.update(role=Role.EDITOR)
    assert api.get("queries/").status_code == 403
    User.objects.update(is_active=False)
    assert api.get("me/").status_code == 401


def test_a_login_opens_no_endpoint_and_a_token_no_page(client, client_for, editor):
    assert client_for(editor).get("/api/v1/me/").status_code == 401
    header = {"Authorization": f"Token {tokens.issue_token(editor, 'one')}"}
    assert client.post("/tokens/", {"name": "two"}, headers=header).url.startswith("/login/")


def test_the_stored_digest_is_no_token(api, client):
    header = {"Authorization": f"Token {Token.objects.get().digest}"}
    assert client.get("/api/v1/me/", headers=header).status_code == 401
