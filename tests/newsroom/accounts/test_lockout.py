from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from newsroom.accounts import first_run, lockout
from tests.running_desk import PASSWORD

OUTSIDER, NEWSROOM = "192.0.2.1", "192.0.2.2"


@pytest.fixture(autouse=True)
def _low_limits(editor, monkeypatch):
    monkeypatch.setattr(lockout, "FAILURES_FOR_A_NAME", 3)
    monkeypatch.setattr(lockout, "FAILURES_FOR_ALL_NAMES", 5)


def log_in(address, name="editor", password=PASSWORD, path="/login/", **headers):
    fields = {"username": name, "password": password}
    return Client(REMOTE_ADDR=address).post(path, fields, headers=headers)


def guess(address, *names):
    return [log_in(address, name, "guess").status_code for name in names]


def age(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


def test_guessing_locks_that_name_at_that_address_only(admin):
    assert guess(OUTSIDER, "editor", " editor", "ｅｄｉｔｏｒ") == [200, 200, 429]
    locked = log_in(OUTSIDER, user_agent="another", x_forwarded_for=NEWSROOM)
    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert log_in(NEWSROOM).url == log_in(OUTSIDER, "admin").url == "/"
    assert log_in(OUTSIDER).status_code == 429
    assert "guess" not in str(AccessAttempt.objects.values())


def test_a_lock_ends_on_time_however_often_it_is_tried():
    guess(OUTSIDER, *["editor"] * 3)
    age(14)
    assert log_in(OUTSIDER).status_code == 429
    age(2)
    assert log_in(OUTSIDER).url == "/"


def test_trying_many_names_locks_the_address():
    assert guess(OUTSIDER, *"abcde") == [200] * 4 + [429]
    assert log_in(OUTSIDER).status_code == 429
    assert log_in(NEWSROOM).url == "/"


def test_a_name_guessed_from_many_addresses_leaves_each_one_try(monkeypatch):
    monkeypatch.setattr(lockout, "FAILURES_FROM_ANYWHERE", 4)
    right, wrong = ({"username": "editor", "password": each} for each in (PASSWORD, "typo"))
    (laptop := Client(REMOTE_ADDR=NEWSROOM)).post("/login/", right)
    assert [guess(f"198.51.100.{n}", "editor")[0] for n in range(5)] == [200] * 3 + [429] * 2
    assert log_in("198.51.100.0").status_code == 429
    assert log_in("203.0.113.1").url == "/"
    assert [laptop.post("/login/", each).status_code for each in (wrong, right)] == [200, 302]


@pytest.mark.parametrize(
    ("same", "other"),
    [
        (["2001:db8::1", "2001:db8::2", "2001:db8::f:3"], "2001:db8:0:1::1"),
        ([OUTSIDER, f"::ffff:{OUTSIDER}", OUTSIDER], f"::ffff:{NEWSROOM}"),
    ],
)
def test_one_subscriber_is_one_address(same, other):
    assert [guess(address, "editor") for address in same] == [[200], [200], [429]]
    assert log_in(other).url == "/"


def test_a_login_or_a_new_password_starts_the_count_again(editor):
    guess(NEWSROOM, "editor", "editor")
    log_in(NEWSROOM)
    assert guess(NEWSROOM, *["editor"] * 3) == [200, 200, 429]
    editor.set_password("another-long-night")
    editor.save()
    assert log_in(NEWSROOM, password="another-long-night").url == "/"


def test_the_admin_site_is_no_second_place_to_guess(admin):
    assert log_in(OUTSIDER, "admin", path="/admin/login/").url.startswith("/login/")


def test_guessing_the_first_run_link_is_locked_too():
    link, outsider = first_run.issue_setup_path(), Client(REMOTE_ADDR=OUTSIDER)
    assert [outsider.get(f"/setup/{n}/").status_code for n in range(3)] == [404, 404, 429]
    assert outsider.get(link).status_code == 429
    assert Client(REMOTE_ADDR=NEWSROOM).get(link).status_code == 200
