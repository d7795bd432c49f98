"""Resetting a password, deactivating and demoting all count at once."""

import pytest
from django.core.management import call_command

from newsroom.accounts import access
from newsroom.accounts.models import Role, User, archive_editor
from newsroom.api.models import Token
from newsroom.api.tokens import issue_token
from tests.page_forms import form_values, values_in

NEW = "another-long-night"


def test_a_sole_admin_gets_back_in_by_a_command(client, admin, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
    call_command("changepassword", "admin")
    assert client.post("/login/", {"username": "admin", "password": NEW}).url == "/"


def test_reactivating_revives_no_old_session(client_for, editor, team_lead):
    laptop, colleague = client_for(editor), client_for(team_lead)
    for editor.is_active in (False, True):
        editor.save()
    assert laptop.post("/presence/", headers={"HX-Request": "true"}).status_code == 401
    assert colleague.get("/preferences/").status_code == 200


def test_a_stale_form_does_not_reactivate_a_user(client_for, admin, editor):
    client, page = client_for(admin), f"/admin/accounts/user/{editor.pk}/change/"
    opened = form_values(client, page)
    User.objects.filter(pk=editor.pk).update(is_active=False)
    refused = client.post(page, opened | {"email": "ann@example.test"}).text
    assert "Active: No" in refused
    stored = User.objects.values_list("is_active", "email").filter(pk=editor.pk)
    assert stored.get() == (False, "")
    client.post(page, values_in(refused))
    assert stored.get() == (False, "ann@example.test")


def test_an_admin_cannot_remove_themselves(client_for, admin):
    client, page = client_for(admin), f"/admin/accounts/user/{admin.pk}"
    assert client.post(f"{page}/change/", {"username": "admin", "role": 1}).status_code == 302
    assert client.post(f"{page}/delete/", {"post": "yes"}).status_code == 403
    assert User.objects.filter(role=Role.ADMIN, is_active=True).exists()


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("/export/", {"is_active": False}),
        ("/export/", {"role": Role.EDITOR}),
        ("/export/", {"password": "!"}),
        ("/api/v1/exports/", {"is_active": False}),
        ("/api/v1/exports/", "revoked"),
    ],
    ids=str,
)
def test_a_running_export_breaks_off(client_for, team_lead, make_post, monkeypatch, path, change):
    monkeypatch.setattr(access, "RECHECK_BYTES", 1)
    monkeypatch.setattr("newsroom.exports.records.CHUNK_SIZE", 1)
    make_post(), make_post()
    header = {"Authorization": f"Token {issue_token(team_lead, 'archive')}"}
    chunks = iter(client_for(team_lead).get(f"{path}posts.jsonl", headers=header))
    assert "煙".encode() in next(chunks)
    Token.objects.all().delete() if change == "revoked" else User.objects.update(**change)
    with pytest.raises(access.AccessWithdrawn):
        next(chunks)


def test_the_archives_account_can_only_be_read(client_for, admin):
    client, page = client_for(admin), f"/admin/accounts/user/{archive_editor().pk}"
    assert client.get(f"{page}/change/").status_code == 200
    for action, fields in {
        "change": {"username": "old", "role": Role.EDITOR},
        "password": {"password1": NEW, "password2": NEW},
        "delete": {"post": "yes"},
    }.items():
        assert client.post(f"{page}/{action}/", fields).status_code == 403
