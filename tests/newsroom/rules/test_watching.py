import re

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Ungrouped
from newsroom.incidents.queue import request_grouping
from newsroom.rules import account_files
from newsroom.rules.changes import remove_rules, revert_change, save_rule
from newsroom.rules.handles import read_handle
from newsroom.rules.models import Change, Mark, WatchedAccount
from newsroom.rules.watching import watched_authors
from tests.page_forms import values_in


@pytest.mark.parametrize(
    ("written", "network", "read"),
    [
        (" ＠City_PR ", "", ("City_PR", "")),
        ("city_pr", "Twitter", ("city_pr", "x")),
        ("https://x.com/city_pr?s=20", "", ("city_pr", "x")),
        ("twitter.com/city_pr/status/20", "bluesky", ("city_pr", "x")),
        ("https://bsky.app/profile/city.example", "", ("city.example", "bluesky")),
        ("did:plc:abc", "bluesky", ("did:plc:abc", "bluesky")),
        ("@pr@city.example", "misskey", ("pr@city.example", "")),
        ("https://city.example/@pr", "", ("pr@city.example", "")),
        ("https://near.example/@pr@city.example/1", "", ("pr@city.example", "")),
    ],
)
def test_a_handle_is_read_from_what_people_paste(written, network, read):
    assert read_handle(written, network) == read


@pytest.mark.parametrize("written", ["@", "two words", "https://x.com/i/status/1", "a\0b", "a/b"])
def test_what_is_no_handle_is_refused(written):
    with pytest.raises(ValidationError):
        read_handle(written, "")


def test_a_mark_goes_by_handle_and_network_and_never_by_display_name(make_post):
    WatchedAccount.objects.create(author="Taro", mark=Mark.LOCAL)
    WatchedAccount.objects.create(author="taro", network="x", mark=Mark.OUTLET)
    WatchedAccount.objects.create(author="city.example", network="bluesky", mark=Mark.OFFICIAL)
    expected = {
        make_post(network="x", author="TARO"): Mark.OUTLET,
        make_post(network="threads", author="taro"): Mark.LOCAL,
        make_post(network="bluesky", author="did:a", author_handle="city.example"): Mark.OFFICIAL,
        make_post(network="x", author="city.example"): None,
        make_post(network="x", author="fake", author_name="taro"): None,
        make_post(): None,
    }
    found = watched_authors(expected)
    assert {id: account.mark for id, account in found.items()} == {
        post.pk: mark for post, mark in expected.items() if mark
    }


def test_every_change_of_a_mark_regroups_its_posts(make_post, team_lead):
    post = make_post("川口市で火事、煙がすごい", score=0.9, author="City_PR")
    request_grouping([post.pk, make_post("熊谷市で火事だ", score=0.9, author="taro").pk])
    account = WatchedAccount(author="city_pr", mark=Mark.OFFICIAL)

    def regrouped_by(act):
        while group_next_batch():
            pass
        change = act()
        assert list(Ungrouped.objects.values_list("post", flat=True)) == [post.pk]
        return change

    regrouped_by(lambda: save_rule(account, team_lead))
    removal = regrouped_by(lambda: remove_rules([account], team_lead))
    regrouped_by(lambda: revert_change(removal, team_lead))
    assert watched_authors([post])[post.pk].mark == Mark.OFFICIAL


@pytest.fixture
def lead(client_for, team_lead):
    WatchedAccount.objects.all().delete()
    return client_for(team_lead)


def listed():
    return set(WatchedAccount.objects.values_list("author", "network", "mark", "name"))


def add(client, lines="", content=None, name="accounts.csv"):
    file = {"file": SimpleUploadedFile(name, content)} if content else {}
    return client.post("/rules/accounts/", {"lines": lines, "mark": "local"} | file, follow=True)


def test_an_import_is_one_change_that_names_its_bad_rows_and_can_be_reverted(lead):
    add(lead, "@taro\n\n# a remark\n川口消防\t公式\thttps://x.com/kawaguchi_fd\n@TARO")
    before = {("TARO", "", "local", ""), ("kawaguchi_fd", "x", "official", "川口消防")}
    assert listed() == before
    sheet = "一覧\n名称,アカウント,区分\n太郎,taro,報道機関\n花子,＠hanako,\n謎,nazo,噂\n空,,公式\n"
    page = add(lead, content=sheet.encode("cp932")).text
    assert "Added: 1. Changed: 1. Left out: 3." in page
    assert "Row 5: 謎 | nazo | 噂" in page
    assert listed() - before == {("TARO", "", "outlet", "太郎"), ("hanako", "", "local", "花子")}
    assert "Trusted local" in lead.get("/rules/history/?subject=watchedaccount").text
    lead.post(f"/rules/history/{Change.objects.latest('id').pk}/revert/")
    assert listed() == before


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_as_it_was(lead, format):
    add(lead, "@pr@city.example\t=市役所\n@account\t報道\nbsky.app/profile/did:plc:a")
    before, content = listed(), lead.get(f"/rules/accounts/export.{format}").getvalue()
    WatchedAccount.objects.all().delete()
    add(lead, content=content, name=f"again.{format}")
    assert (listed(), len(before)) == (before, 3)


def test_a_list_with_no_handle_or_too_many_adds_nothing(lead, monkeypatch):
    monkeypatch.setattr(account_files, "MAX_ROWS", 2)
    assert "Give a handle" in add(lead, "two words").text
    assert "at most 2 accounts" in add(lead, "a\nb\nc").text
    assert not listed()


def test_a_cards_dialog_marks_its_author_and_then_changes_the_mark(lead, make_post):
    post = make_post(network="misskey", author="pr@city.example", author_name="市役所")
    for mark in ("official", "local"):
        html = lead.get(f"/rules/accounts/dialog/{post.pk}/").text
        address = re.search(r'hx-post="([^"]+)"', html)[1]
        lead.post(address, values_in(html, "author") | {"mark": mark})
        assert listed() == {("pr@city.example", "", mark, "市役所")}
    lead.post(f"{address}remove/")
    assert not watched_authors([post])
