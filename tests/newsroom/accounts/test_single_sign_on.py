from contextlib import closing

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from newsroom.accounts.models import LoginPolicy, Role, User
from newsroom.config.environment import Environment
from tests.mock_services.openid import CLIENT_ID, CLIENT_SECRET, MockProvider
from tests.running_desk import PASSWORD


def provider_at(address, monkeypatch):
    for name, value in {"URL": address, "CLIENT_ID": CLIENT_ID}.items():
        monkeypatch.setenv(f"OIDC_{name}", value)
    monkeypatch.setenv("OIDC_CLIENT_SECRET", CLIENT_SECRET)
    return Environment().openid_provider("OIDC")


@pytest.fixture
def provider(db, settings, monkeypatch):
    with closing(MockProvider()) as mock:
        settings.OIDC_PROVIDER = provider_at(mock.url, monkeypatch)
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [settings.OIDC_PROVIDER]}}
        settings.OIDC_GROUPS = {"EDITOR": ["news"], "TEAM_LEAD": ["leads"], "ADMIN": ["it"]}
        mock.claims = {"sub": "1", "preferred_username": "night", "groups": ["news", "sports"]}
        yield mock


def sign_on(client, query="next=/preferences/"):
    address = client.get(f"/login/oidc/?{query}").url
    return client.get(httpx.get(address, trust_env=False).headers["Location"], follow=True)


def is_in(client):
    return client.get("/preferences/").status_code == 200


def test_groups_give_the_role_at_each_login(provider, client):
    LoginPolicy.objects.create(requires_second_factor=True)  # which is the provider's business
    assert "/login/oidc/" in client.get("/login/").text
    assert sign_on(client).redirect_chain == [("/preferences/", 302)]
    assert 19 * 3600 < client.session.get_expiry_age() <= 20 * 3600
    user = User.objects.get()
    assert (user.username, user.role, user.has_usable_password()) == ("night", Role.EDITOR, False)

    provider.id_token_claims = {"groups": "it"}
    sign_on(Client())
    assert User.objects.get().is_superuser
    provider.id_token_claims = {}
    sign_on(Client())
    assert User.objects.get().role == Role.EDITOR


@pytest.mark.parametrize("groups", [["sports"], None, "newsletter", [{"news": 1}]])
def test_nobody_gets_in_without_a_group(provider, client, groups):
    provider.claims["groups"] = groups
    assert "None of your groups" in sign_on(client).text
    assert not User.objects.exists()


def test_a_deactivated_user_stays_out(provider, client):
    sign_on(Client())
    User.objects.update(is_active=False)
    assert "deactivated" in sign_on(client).text
    assert not is_in(client)


def test_a_matching_name_opens_no_account_until_its_user_connects(provider, client_for, admin):
    provider.claims |= {"preferred_username": "Admin", "groups": ["it"]}
    assert "already has a user named" in sign_on(stranger := Client()).text
    assert not is_in(stranger)

    owner = client_for(admin)
    assert "Enter your password again" in sign_on(owner, "process=connect").text
    owner.post("/password/confirm/", {"password": PASSWORD})
    assert sign_on(Client()).context["user"] == admin == User.objects.get()


@pytest.mark.parametrize("claims", [{"aud": "another"}, {"iss": "https://a.test"}, {"exp": 1}])
def test_a_token_that_is_not_for_us_is_refused(provider, client, claims):
    provider.id_token_claims = claims
    assert "did not finish" in sign_on(client).text
    assert not is_in(client)


def test_a_provider_that_is_down_gives_a_message(provider, client):
    provider.refuse("/.well-known/openid-configuration", 500)
    assert "did not finish" in client.get("/login/oidc/", follow=True).text
    assert "did not finish" in client.get("/login/oidc/callback/?code=1&state=2", follow=True).text


def test_a_provider_is_reached_only_over_https(monkeypatch):
    with pytest.raises(ImproperlyConfigured, match="https"):
        provider_at("http://localhost.example.org", monkeypatch)
