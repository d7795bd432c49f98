import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.query import MAX_DEPTH, MAX_LENGTH, And, Not, Or, QuerySyntaxError, Term, parse
from classifier.text.query_tree import evaluate

FIRE, SMOKE, GAME = Term("火事"), Term("煙"), Term("げーむ")


@pytest.mark.parametrize(
    "source",
    [
        "(火事 OR 煙) -ゲーム",
        "(火事 OR 煙) AND NOT ゲーム",
        "(火事 or 煙)not ｹﾞｰﾑ",
        "（火事　ＯＲ　煙）　－げーむ",
        "（火事 ＯＲ 煙）ーゲーム",
        '("火事"OR“煙”) −”ゲーム”',
        "\ufeff((火事)\r\nOR 「煙」)\t-(ゲーム) ",
    ],
)
def test_every_way_of_typing_gives_the_same_query(source):
    assert parse(source) == And((Or((FIRE, SMOKE)), Not(GAME)))


def test_and_binds_tighter_than_or():
    assert parse("火事 OR 煙 ゲーム") == Or((FIRE, And((SMOKE, GAME))))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('"火事　OR (煙)"', "火事 or (煙)"),
        ('"OR"', "or"),
        ('"lang:ja"', "lang:ja"),
        ("Wi-Fi", "wi-fi"),
        ("ORANGE", "orange"),
        ("#火事", "#火事"),
        ("12:30", "12:30"),
    ],
)
def test_what_only_looks_like_syntax_is_text(source, text):
    assert parse(source) == Term(text)


@pytest.mark.parametrize(
    ("source", "position", "message"),
    [
        ("　", 0, "empty"),
        ("火事 (煙 OR 炎", 3, "never closed"),
        ("火事 (", 3, "never closed"),
        ("火事 煙）", 4, "never opened"),
        (")", 0, "never opened"),
        ("火事 ()", 3, "empty"),
        ('火事 "煙', 3, "never closed"),
        ('火事 ""', 3, "empty"),
        ("OR 火事", 0, "OR needs a word before"),
        ("火事 OR", 3, "OR needs a word after"),
        ("(火事 AND) 煙", 4, "AND needs a word after"),
        ("火事 OR OR 煙", 6, "OR needs a word before"),
        ("火事 NOT", 3, "NOT needs a word after"),
        ("火事 - 煙", 3, "right before"),
        ("ｶﾞｽ ㍿ OR", 6, "OR needs"),
        ("火事 -filter:retweets", 4, "filter: is not supported"),
        ("火事 @user", 3, "@names"),
        ("-ゲーム", 0, "exclusion alone"),
        ("火事 -夢 OR -ゲーム", 9, "exclusion alone"),
    ],
)
def test_an_error_points_at_its_place(source, position, message):
    with pytest.raises(QuerySyntaxError, match=message) as caught:
        parse(source)
    assert caught.value.position == position
    assert str(pickle.loads(pickle.dumps(caught.value))).endswith(f"character {position + 1})")


def test_it_reads_up_to_its_limits_and_no_further():
    assert parse("(" * MAX_DEPTH + "煙" + ")" * MAX_DEPTH) == SMOKE
    assert len(parse("煙 " * (MAX_LENGTH // 2)).parts) == MAX_LENGTH // 2
    for source in ["(" * 5000 + "煙", "-" * 5000 + "煙", "煙" * (MAX_LENGTH + 1)]:
        with pytest.raises(QuerySyntaxError, match="at most"):
            parse(source)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from([*'煙火 ()-"「」\0', " OR ", " AND ", "NOT "]), max_size=10))
def test_any_input_gives_a_query_that_wants_a_word_or_a_placed_error(pieces):
    source = "".join(pieces)
    try:
        query = parse(source)
    except QuerySyntaxError as error:
        position = error.position
    else:
        assert not evaluate(query, present=())
        return
    assert 0 <= position < max(len(source), 1)
