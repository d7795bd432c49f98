import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.query import (
    MAX_DEPTH,
    MAX_LENGTH,
    And,
    Not,
    Or,
    QuerySyntaxError,
    Term,
    check_operators,
    fire_query,
    fold,
    parse,
    starter_queries,
)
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


@pytest.mark.parametrize(
    ("word", "position", "advice"),
    [
        ("火事OR火災", 2, "spaces around OR"),
        ("火事ｏｒ火災", 2, "spaces around ｏｒ"),
        ("震度5OR震度6", 3, "spaces around OR"),
        ("火事AND", 2, "spaces around AND"),
        ("NOTゲーム", 0, "spaces around NOT"),
        ("火事、火災", 2, "write OR"),
        ("ｶﾞｽ，", 3, "write OR"),
        ("fire,smoke", 4, "write OR"),
        ("火事／火災", 2, "write OR"),
        ("火事+渋谷", 2, "a space for both"),
        ("|", 0, "write OR"),
        ("火事-ゲーム", 2, "space before the minus"),
        ("火事－game", 2, "space before the minus"),
        ("火事ーゲーム", 2, "space before the minus"),
        ("fire-ゲーム", 4, "space before the minus"),
    ],
)
def test_a_mistyped_operator_is_pointed_out_and_stays_text(word, position, advice):
    with pytest.raises(QuerySyntaxError, match=advice) as caught:
        check_operators(f"駅 {word}")
    assert caught.value.position == 2 + position
    assert parse(word) == parse(f'"{word}"') == Term(fold(word))
    check_operators(f'"{word}"')


@pytest.mark.parametrize(
    "source",
    [
        "Wi-Fi 1-2 FORZA FORZA福岡 COLOR写真 Android端末 震度5-6 丁目-3 JR-東 1,000人 1/2 R&B",
        "スーパー 火事ー 火事ーっ ハリー・ポッター",
        '火事 OR 火災 -ゲーム ー夢 NOT(煙)OR"炎"',
        fire_query(),
        *starter_queries().values(),
    ],
    ids=lambda source: source[:5],
)
def test_ordinary_words_are_no_mistyped_operators(source):
    assert check_operators(source) is None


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
