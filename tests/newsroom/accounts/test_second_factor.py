import re
import time
from base64 import b32decode

import pytest
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client

from newsroom.accounts import sessions
from newsroom.audit.models import Entry
from newsroom.ops.stored_secrets import unreadable_secrets_notice
from tests.running_desk import PASSWORD


@pytest.fixture(autouse=True)
def _no_earlier_guesses():
    cache.clear()


def code_of(key):
    return TOTP(key, 6, SHA1(), 30, enforce_key_length=False).generate(time.time()).decode()


def set_up(client):
    """The app's key, and the recovery codes."""
    client.post("/password/confirm/", {"password": PASSWORD})
    [key] = re.findall("<code>(.*?)</code>", client.get("/second-factor/activate/").text)
    page = client.post("/second-factor/activate/", {"code": code_of(b32decode(key))}, follow=True)
    return key, re.findall("<code>(.*?)</code>", page.text)


def gets_in(*codes):
    client = Client()
    client.post("/login/", {"username": "editor", "password": PASSWORD})
    for code in codes:
        client.post("/second-factor/authenticate/", {"code": code})
    return client.get("/preferences/").status_code == 200


def test_each_code_lets_in_once_and_a_password_alone_does_not(
    client_for, editor, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        key, recovery_codes = set_up(client_for(editor))
    assert key not in str(Authenticator.objects.values())
    assert Entry.objects.filter(action="second_factor_added").count() == 1
    assert not gets_in()
    for code in (code_of(b32decode(key)), recovery_codes[0]):
        assert gets_in(code)
        assert not gets_in(code)


def test_codes_work_once_while_redis_is_away(client_for, editor, settings):
    away = {"BACKEND": "newsroom.db.cache.SharedCache", "LOCATION": "redis://127.0.0.1:0"}
    settings.CACHES = {"default": away}
    key, _ = set_up(client_for(editor))
    assert gets_in(code := code_of(b32decode(key)))
    assert not gets_in(code)


def test_guessing_codes_is_stopped(client_for, editor):
    _, recovery_codes = set_up(client_for(editor))
    assert not gets_in(*"12345", recovery_codes[0])


def test_requiring_it_holds_back_open_logins_until_they_have_one(client_for, editor, admin):
    laptop, office = client_for(editor), client_for(admin)
    page = office.get("/admin/accounts/loginpolicy/").url
    office.post(page, {"requires_second_factor": "on"})
    for client in (laptop, client_for(editor)):
        assert client.get("/").url == client.get("/api/v1/me/").url == "/second-factor/activate/"
    assert "requires a second factor" in laptop.get("/", follow=True).text
    set_up(laptop)
    assert laptop.get("/preferences/").status_code == 200
    laptop.post("/second-factor/deactivate/")
    assert not gets_in()


def test_an_admin_removes_a_lost_one(client_for, editor, admin):
    set_up(phone := client_for(editor))
    client_for(admin).post(f"/admin/accounts/user/{editor.pk}/second-factor/")
    assert phone.get("/preferences/").url.startswith("/login/")
    assert gets_in()


def test_under_another_key_it_lets_nobody_in_until_it_is_removed(client_for, editor, settings):
    key, _ = set_up(client_for(editor))
    settings.SECRET_KEY = "another"
    assert not gets_in(code_of(b32decode(key)), code_of(b""))
    assert "hinomi remove_second_factor editor" in unreadable_secrets_notice()
    call_command("remove_second_factor", "editor")
    assert gets_in()


def test_a_login_in_use_is_renewed(client_for, editor, settings, monkeypatch):
    client = client_for(editor)
    assert settings.SESSION_COOKIE_NAME not in client.get("/preferences/").cookies
    monkeypatch.setattr(sessions, "CHECK_SECONDS", 0)
    cookie = client.get("/preferences/").cookies[settings.SESSION_COOKIE_NAME]
    assert cookie["max-age"] == 14 * 24 * 3600
