import pytest

from newsroom.desk.cards import cards_for
from newsroom.desk.filters import TO_REVIEW
from newsroom.desk.pagination import folded_page
from newsroom.incidents.merging import split
from newsroom.posts.verdicts import give_verdict
from tests.incident_posts import PLEA, incident_of, tell

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]


@pytest.fixture
def pleas(db):
    addresses = ["珠洲市宝立町1-2", "七尾市石崎町3-4", "七尾市石崎町5-6"]
    return [
        tell(PLEA.format(at), "other", ago=9 - n, author="ann") for n, at in enumerate(addresses)
    ]


def to_review():
    return folded_page(TO_REVIEW, 1, 50).ids


def test_they_are_one_card_that_links_to_each_address(pleas, client_for, editor):
    fire = tell("中野区で火事")
    assert to_review() == [pleas[0].pk, fire.pk]
    [card] = cards_for(pleas[:1], editor)
    assert card.plea_copies.addresses == [
        ("七尾市石崎町3-4", pleas[1].pk),
        ("七尾市石崎町5-6", pleas[2].pk),
    ]
    assert "七尾市石崎町5-6</a>" in client_for(editor).get("/posts/").text


def test_a_new_address_changes_the_card(pleas, editor):
    [before] = cards_for(pleas[:1], editor)
    tell(PLEA.format("氷見市朝日本町7"), "other", author="ann")
    assert cards_for(pleas[:1], editor)[0].contents != before.contents


def test_a_verdict_covers_only_the_addresses_that_had_come(pleas, editor):
    give_verdict(pleas[0], editor, "lead")
    assert to_review() == []
    later = tell(PLEA.format("氷見市朝日本町7"), "other", author="ann")
    assert to_review() == [later.pk]


def test_one_that_is_split_off_has_a_card_of_its_own(pleas, editor):
    split(incident_of(pleas[0]), editor, [pleas[2].pk])
    assert set(to_review()) == {pleas[0].pk, pleas[2].pk}
