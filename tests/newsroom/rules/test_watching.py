import pytest
from django.core.exceptions import ValidationError

from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Ungrouped
from newsroom.incidents.queue import request_grouping
from newsroom.rules.changes import remove_rules, revert_change, save_rule
from newsroom.rules.handles import read_handle
from newsroom.rules.models import Mark, WatchedAccount
from newsroom.rules.watching import watched_authors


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
