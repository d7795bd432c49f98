from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.query import parse
from classifier.text.query_tree import evaluate
from newsroom.sources.live.x.rules import draft_rules, places_in

SUFFIX = " lang:ja -is:retweet"
TOWNS = [f"第{number:03}町" for number in range(150)]


def test_a_query_keeps_its_spelling_and_negates_only_words():
    query = parse("（ﾊﾟﾄｶｰ　OR 「黒い 煙」） -(ゲーム OR 映画)")
    assert list(draft_rules([query], [])) == ['(パトカー OR "黒い 煙") -ゲーム -映画' + SUFFIX]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sets(st.sampled_from(["火事", "電車", "遅延", "映画"])), st.sets(st.sampled_from(TOWNS)))
def test_rules_that_had_to_be_split_find_the_same_posts(words, towns):
    query = parse("(火事 OR (電車 遅延)) -映画")
    rules = list(draft_rules([query], TOWNS))
    assert len(rules) > 1
    assert max(map(len, rules)) <= 512
    found = any(evaluate(parse(rule.removesuffix(SUFFIX)), words | towns) for rule in rules)
    assert found == (evaluate(query, words) and bool(towns))


def test_a_prefecture_gives_names_as_people_write_them():
    places = places_in("神奈川県")
    assert {"神奈川", "横浜市", "箱根町"} <= set(places)
    assert not [place for place in places if "区" in place or "郡" in place]
