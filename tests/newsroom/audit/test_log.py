import pytest
from django.contrib.auth.hashers import make_password
from django.core.management import call_command

from newsroom.accounts.models import Role, User
from newsroom.api.models import Token
from newsroom.api.tokens import issue_token
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction, Entry
from newsroom.versions.models import Version
from newsroom.versions.storage import store_version
from tests.running_desk import PASSWORD
from tests.tiny_model import save_tiny_model


@pytest.fixture
def logged(admin, editor):
    """Gives the entries since it was last called."""

    def since():
        fields = ("action", "subject", "actor", "channel")
        entries = list(Entry.objects.order_by("id").values_list(*fields))
        Entry.objects.all().delete()
        return entries

    since()
    return since


def test_what_an_admin_does_to_a_user(client_for, admin, editor, logged):
    client, page = client_for(admin), f"/admin/accounts/user/{editor.pk}"
    japanese = {"Accept-Language": "ja"}
    client.post(f"{page}/change/", {"username": "ann", "role": Role.TEAM_LEAD}, headers=japanese)
    assert Entry.objects.last().address == "127.0.0.1"
    client.post(f"{page}/change/", {"username": "ann", "role": Role.TEAM_LEAD, "is_active": "on"})
    client.post(f"{page}/password/")
    client.post(f"{page}/delete/", {"post": "yes"})
    assert logged() == [
        (action, subject, "admin", "page")
        for action, subject in [
            ("user_renamed", "editor → ann"),
            ("role_changed", "ann: Editor → Team lead"),
            ("deactivated", "ann"),
            ("reactivated", "ann"),
            ("password_set", "ann"),
            ("user_deleted", "ann"),
        ]
    ]


def test_a_command_is_logged_without_a_user(logged):
    call_command("createsuperuser", "--noinput", "--username=root", "--email=root@example.com")
    assert logged() == [("user_added", "root: Admin", "", "server")]


def test_a_login_that_renews_the_hash_is_no_reset(client, logged):
    User.objects.update(password=(weak := make_password(PASSWORD, "shortsalt")))
    client.post("/login/", {"username": "editor", "password": PASSWORD})
    assert User.objects.get(username="editor").password != weak
    assert logged() == []


def test_tokens(client_for, admin, editor, logged):
    client_for(editor).post("/tokens/", {"name": "collector"})
    client_for(editor).post("/tokens/", {"shown": Token.objects.get().pk})
    client_for(admin).post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert logged() == [
        ("token_made", "editor: collector", "editor", "page"),
        ("token_revoked", "editor: collector", "admin", "page"),
    ]


def test_exports_by_page_api_and_command(client, client_for, admin, logged, tmp_path):
    header = {"Authorization": f"Token {issue_token(admin, 'archive')}"}
    client_for(admin).get("/export/posts.csv?q=%E7%81%AB%E4%BA%8B&odd=%00%0a%ed%a0")
    client_for(admin).get("/rules/phrases/export.csv")
    client.get("/api/v1/exports/verdicts.csv", headers=header)
    call_command("export", tmp_path / "all.csv", "--incidents")
    assert logged()[1:] == [
        ("exported", "/export/posts.csv?q=火事&odd=\ufffd \ufffd\ufffd", "admin", "page"),
        ("exported", "/rules/phrases/export.csv", "admin", "page"),
        ("exported", "/api/v1/exports/verdicts.csv", "admin", "api"),
        ("exported", f"incidents.csv → {tmp_path}/all.csv", "", "server"),
    ]


def test_switching_models(client, client_for, admin, logged, tiny_starter, tmp_path):
    version = store_version(save_tiny_model(tmp_path / "model"), Version.Origin.ADDED)
    header = {"Authorization": f"Token {issue_token(admin, 'robot')}"}
    client.post(f"/api/v1/models/{version.pk}/promote/", headers=header)
    client_for(admin).post("/admin/training/threshold/", {"threshold": 70})
    call_command("versions", "--roll-back")
    starter = Version.objects.get(origin=Version.Origin.STARTER)
    assert logged()[1:] == [
        ("promoted", f"{starter} → {version}", "admin", "api"),
        ("threshold_set", f"{version}: 50 → 70", "admin", "page"),
        ("rolled_back", f"{version} → {starter}, threshold 70 → 50", "", "server"),
    ]


def test_deleting_a_model(client_for, admin, logged, tiny_starter, tmp_path):
    version = store_version(save_tiny_model(tmp_path / "model"), Version.Origin.ADDED)
    client_for(admin).post(f"/admin/versions/version/{version.pk}/delete/", {"post": "yes"})
    assert logged() == [("model_deleted", version.name, "admin", "page")]


def test_changing_the_schedule(client_for, admin, logged):
    client = client_for(admin)
    page = client.get("/admin/training/schedule/").url
    for _ in range(2):
        client.post(page, {"every": 7, "weekday": 2, "hour": 3}, headers={"Accept-Language": "ja"})
    change = "never → every Wednesday at 3:00, promotion by hand"
    assert logged() == [("schedule_changed", change, "admin", "page")]


@pytest.mark.parametrize(
    ("words", "language"),
    [("promoted", "en"), ("Model promoted run-1", "en"), ("採用", "ja"), ("promoted", "ja")],
)
def test_a_search_finds_an_action(client_for, admin, words, language):
    record(AuditAction.PROMOTED, "starter → run-1")
    record(AuditAction.ROLLED_BACK, "run-1 → starter")
    page = client_for(admin).get(
        "/admin/audit/entry/", {"q": words}, headers={"Accept-Language": language}
    )
    assert [entry.action for entry in page.context["cl"].result_list] == ["promoted"]


def test_the_list_counts_entries(client_for, admin, editor):
    assert "2 audit log entries" in client_for(admin).get("/admin/audit/entry/").text


def test_an_admin_reads_it_and_cannot_change_it(client_for, admin):
    client, entry = client_for(admin), Entry.objects.get()
    assert "admin: Admin" in client.get("/admin/audit/entry/?q=admin").text
    for action in ("change", "delete"):
        answer = client.post(f"/admin/audit/entry/{entry.pk}/{action}/", {"post": "yes"})
        assert answer.status_code == 403
    bulk = {"action": "delete_selected", "_selected_action": entry.pk, "post": "yes"}
    client.post("/admin/audit/entry/", bulk)
    assert Entry.objects.get().subject == "admin: Admin"
