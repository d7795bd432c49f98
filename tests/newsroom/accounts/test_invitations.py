import re

from django.test import Client

from newsroom.accounts.models import Role, User
from tests.newsroom.accounts.test_second_factor import set_up
from tests.running_desk import PASSWORD

NEW = "another-long-night"


def link_on(page):
    return re.search('id="invitation">(.*?)<', page.text)[1]


def accept(link):
    client = Client()
    form = client.get(link, follow=True)
    passwords = dict.fromkeys(["new_password1", "new_password2"], NEW)
    return client.post(form.request["PATH_INFO"], passwords, follow=True)


def reset(client, user):
    return client.post(f"/admin/accounts/user/{user.pk}/password/", follow=True)


def test_an_invited_person_chooses_a_password_with_a_link_that_works_once(client_for, admin):
    fields = {"username": "new", "role": Role.TEAM_LEAD}
    link = link_on(client_for(admin).post("/admin/accounts/user/add/", fields, follow=True))
    user = accept(link).context["user"]
    assert (user.username, user.role, user.check_password(NEW)) == ("new", Role.TEAM_LEAD, True)
    assert "no longer works" in accept(link).text
    again = client_for(admin).post("/admin/accounts/user/add/", fields | {"username": "NEW"})
    assert "already exists" in again.text


def test_a_reset_ends_logins_and_earlier_links(client, client_for, editor, admin):
    laptop, office = client_for(editor), client_for(admin)
    first, second = link_on(reset(office, editor)), link_on(reset(office, editor))
    assert laptop.get("/preferences/").url.startswith("/login/")
    assert client.post("/login/", {"username": "editor", "password": PASSWORD}).status_code == 200
    assert "no longer works" in accept(first).text
    assert accept(second).context["user"] == editor


def test_a_link_opens_no_deactivated_account(client_for, editor, admin):
    link = link_on(reset(client_for(admin), editor))
    User.objects.filter(pk=editor.pk).update(is_active=False)
    assert "no longer works" in accept(link).text


def test_a_link_does_not_skip_the_second_factor(client_for, editor, admin):
    set_up(client_for(editor))
    page = accept(link_on(reset(client_for(admin), editor)))
    assert page.redirect_chain == [("/second-factor/authenticate/", 302)]


def test_an_admin_cannot_withdraw_their_own_password(client_for, admin):
    assert reset(client_for(admin), admin).status_code == 403
