import re

import pytest

from newsroom.accounts.models import Role, User


def test_the_login_page_is_given_the_address_to_return_to(client):
    assert client.get("/password/").url == "/login/?next=/password/"


def test_a_session_saved_by_an_earlier_release_is_still_logged_in(client, editor):
    client.force_login(editor, "newsroom.accounts.sessions.Backend")
    assert client.get("/password/").status_code == 200


def test_htmx_gets_401_for_a_lost_login_instead_of_a_redirect(client):
    assert client.post("/verdicts/", headers={"HX-Request": "true"}).status_code == 401


def test_a_demoted_admin_loses_the_admin_site(client_for, admin):
    admin.role = Role.EDITOR
    admin.save(update_fields=["role"])
    assert client_for(admin).get("/admin/", follow=True).status_code == 403


def test_createsuperuser_makes_an_admin(db):
    assert User.objects.create_superuser("root").is_admin


@pytest.mark.parametrize("path", ["/", "/login/", "/password/", "/no-such-page/"])
def test_pages_have_no_inline_script_or_style(client_for, editor, make_post, path):
    make_post(score=0.9)
    html = client_for(editor).get(path).text
    assert "sidebar" in html
    assert not re.search(r"<style|\sstyle=|\son[a-z]+=|<script(?![^>]*(\ssrc=|/json))", html)
