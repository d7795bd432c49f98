import json
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.grouping.clues import read_clues
from classifier.grouping.network import Network, shipped_network
from classifier.grouping.profile import Profile
from classifier.grouping.sorter import Sorter
from classifier.signals.places.finding import find_places
from classifier.training import grouping
from classifier.training.evenings import Story

# The names in a row are of one place, and no two rows are.
PLACES = [
    ["川口市"],
    ["熊谷市", "熊谷駅"],
    ["東京都府中市"],
    ["広島県府中市"],
    ["横浜市中区"],
    ["横浜市港北区"],
    ["名古屋市中区"],
    ["名古屋市港区"],
    ["中野駅", "中野区"],
    ["杉並区", "高円寺"],
]
VAGUE = ["府中", "横浜", "名古屋", "東京", "埼玉県", "近所"]
NAMES = [name for row in PLACES for name in row]
WORDINGS = ["{}で火事", "{}の自宅の近くで火事…{}の職場から帰ってきたら", "{}で火事。{}方面は渋滞"]
KINDS = [("fire", "fire"), ("crime", "crime"), ("other", "collapse"), ("other", "unexplained")]


def clues_of(text, minute=0, category="fire", **options):
    return read_clues(text, 60 * minute, category, find_places(text), **options)


class Credulous(Sorter):
    """Joins and merges whatever it may, so that no fit of the network can break what is tested."""

    def chances(self, one, others, context):
        return [1] * len(others)


POSTS = st.tuples(
    st.sampled_from(WORDINGS),
    st.sampled_from(NAMES + VAGUE),
    st.sampled_from(NAMES),
    st.sampled_from(KINDS),
    st.integers(1, 6),  # its author
    st.none() | st.integers(0, 12),  # the post that it answers
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(POSTS, min_size=4, max_size=25), st.sampled_from([Sorter, Credulous]))
def test_no_incident_ever_holds_two_places(posts, sorter_class):
    sorter, homes = sorter_class([]), []
    for number, (wording, place, passing, (category, subject), author, parent) in enumerate(posts):
        clues = clues_of(wording.format(place, passing), number, category, subject=subject)
        home = sorter.place(replace(clues, post=number, author=author, reply_to=parent))
        homes += [(home, row) for row, names in enumerate(PLACES) if place in names]
    rows = defaultdict(set)
    for home, row in homes:
        rows[sorter.survivor(home)].add(row)
    assert all(len(found) == 1 for found in rows.values())


def test_an_outage_between_two_others_merges_neither():
    first, second = (
        Profile.of(clues_of(f"{town}で停電", 0, "outage", subject="blackout"))
        for town in ("川口市", "草加市")
    )
    sorter = Credulous([first, second])
    sorter.place(clues_of("川口市も草加市も停電", 1, "outage", subject="blackout"))
    assert not sorter.merged
    assert sorter.suggested


def test_a_profile_stays_small_and_survives_storing():
    profile = Profile()
    for number in range(500):
        profile.absorb(Profile.of(clues_of(f"{NAMES[number % 13]}で{chr(0x4E00 + number)}が火事")))
    stored = json.dumps(profile.to_json(), ensure_ascii=False)
    assert len(stored) < 3000
    assert Profile.from_json(json.loads(stored), 1).to_json() == profile.to_json()


def test_a_fit_learns_its_stories_and_reloads(monkeypatch, tmp_path):
    monkeypatch.setattr(grouping, "EVENINGS", 6)
    monkeypatch.setattr(grouping, "BATCH_SIZE", 32)
    kinds = [*KINDS[:3], ("rail", "rail"), ("other", "animal")]
    stories = [
        Story((), [clues_of("大変だ", minute, category, subject=subject) for minute in range(5)])
        for category, subject in kinds
    ]
    grouping.fit(stories, []).save(tmp_path / "grouping.json")
    network = Network.load(tmp_path / "grouping.json")
    sorter = Sorter([], network)
    homes = [{sorter.place(clues) for clues in story.posts} for story in stories]
    assert len(set.union(*homes)) == sum(map(len, homes)) == len(stories)
    assert np.shape(network.layers[0][0])[0] == np.shape(shipped_network().layers[0][0])[0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_great_quake_is_one_incident_in_whichever_order_it_is_read(order):
    words = ["揺れた", "仙台市すごい揺れ", "盛岡市も揺れてる", "また余震"]
    posts = [clues_of(words[number % 4], number / 2, "quake") for number in range(200)]
    sorter = Sorter([])
    homes = [sorter.place(clues) for clues in posts[::order]]
    assert len(set(map(sorter.survivor, homes))) == 1


def test_a_rescue_joins_no_fire_of_its_town():
    fire = Profile.of(clues_of("気仙沼市で火事"))
    rescue = clues_of("気仙沼市、二階に取り残された", 1, "quake", life_at_risk=True, stance="sees")
    assert Credulous([fire]).place(rescue) is not fire


@pytest.mark.parametrize(("category", "subject"), [("quake", "quake"), ("weather", "flood")])
def test_each_rescue_of_a_disaster_is_its_own_whoever_tells_of_it(category, subject):
    texts = ["母が出られない", "七尾市、父が出られない", "七尾市で友人が出られない"]
    marks = {"subject": subject, "life_at_risk": True, "stance": "sees"}
    sorter = Credulous([])
    assert len({sorter.place(clues_of(text, 0, category, **marks)) for text in texts}) == 3


def test_a_plea_gets_no_place_from_a_strangers_post():
    plea = Profile.of(clues_of("家から出られない", 0, "quake", life_at_risk=True))
    stranger = clues_of("七尾市で家が崩れた", 1, "other", subject="collapse")
    assert Credulous([plea]).place(stranger) is not plea


def test_a_neighbourhood_is_named_with_its_town():
    assert Profile.of(clues_of("珠洲市飯田町で火事")).whereabouts()[0] == "珠洲市飯田町"
