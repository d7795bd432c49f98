import pytest

from newsroom.accounts.first_run import issue_setup_path
from newsroom.accounts.models import User

pytestmark = pytest.mark.django_db


def form(name, password="tower-watch-9"):
    return {"username": name, "password1": password, "password2": password}


def test_the_link_creates_one_admin_and_logs_them_in(client):
    path = issue_setup_path()
    assert client.post(path, form("first"), follow=True).redirect_chain == [("/", 302)]
    assert client.post(path, form("second")).status_code == 404
    assert [(user.username, user.is_admin) for user in User.objects.all()] == [("first", True)]
    assert issue_setup_path() is None


def test_a_weak_password_does_not_spend_the_link(client):
    path = issue_setup_path()
    assert "too common" in client.post(path, form("first", "password")).text
    assert client.post(path, form("first")).status_code == 302


def test_only_the_latest_link_works(client):
    earlier = issue_setup_path()
    issue_setup_path()
    assert client.post(earlier, form("first")).status_code == 404


def test_the_link_closes_when_an_admin_is_made_another_way(client, make_user):
    path = issue_setup_path()
    make_user("root", "ADMIN")
    assert client.get(path).status_code == 404
