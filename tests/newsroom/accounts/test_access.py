import re

import pytest
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from newsroom.accounts.access import role_required
from newsroom.accounts.models import Role, User


@pytest.mark.parametrize("path", ["/", "/password/", "/verdicts/", "/verdicts/undo/"])
def test_pages_need_a_login(client, path):
    assert client.get(path).url == f"/login/?next={path}"


def test_htmx_is_told_of_a_lost_login_instead_of_being_redirected(client):
    assert client.post("/verdicts/", headers={"HX-Request": "true"}).status_code == 401


def test_a_role_admits_itself_and_those_above(rf, editor, team_lead, admin):
    view = role_required(Role.TEAM_LEAD)(lambda request: HttpResponse())
    request = rf.get("/")
    for request.user in (team_lead, admin):
        assert view(request).status_code == 200
    request.user = editor
    with pytest.raises(PermissionDenied):
        view(request)


def test_the_admin_site_is_for_admins(client, client_for, team_lead, admin):
    assert client.get("/admin/", follow=True).redirect_chain[-1][0].startswith("/login/")
    assert client_for(team_lead).get("/admin/", follow=True).status_code == 403
    assert client_for(admin).get("/admin/").status_code == 200


def test_a_demoted_admin_loses_the_admin_site(client_for, admin):
    admin.role = Role.EDITOR
    admin.save(update_fields=["role"])
    assert client_for(admin).get("/admin/", follow=True).status_code == 403


def test_an_admin_adds_a_team_lead_who_can_log_in(client, client_for, admin):
    passwords = dict.fromkeys(["password1", "password2"], "tower-watch-9")
    client_for(admin).post(
        "/admin/accounts/user/add/", {"username": "new", "role": Role.TEAM_LEAD} | passwords
    )
    assert User.objects.get(username="new").role == Role.TEAM_LEAD
    assert client.post("/login/", {"username": "new", "password": "tower-watch-9"}).url == "/"


def test_createsuperuser_makes_an_admin(db):
    assert User.objects.create_superuser("root").is_admin


@pytest.mark.parametrize("path", ["/", "/login/", "/password/", "/no-such-page/"])
def test_pages_have_no_inline_script_or_style(client_for, editor, make_post, path):
    make_post(score=0.9)
    html = client_for(editor).get(path).text
    assert "masthead" in html
    assert not re.search(r"<style|\sstyle=|\son[a-z]+=|<script(?![^>]*\ssrc=)", html)
