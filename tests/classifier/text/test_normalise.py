import math
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.normalise import fold_kana, readable, searchable

PIECES = [
    *"火事がカﾞｶﾊﾟaＡİ㍿…´ #@<>_1\n\u3000\u3099\u0301\u200b\ufe0f\x00\ud83d🔥",
    *["https://t.co/x", "@user", "#タグ", "<br>", "👨‍🚒", "葛\U000e0100"],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join)
both = pytest.mark.parametrize("normalise", [readable, searchable])
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ＪＲ　ｶﾞｽ漏れ", "jr ガス漏れ"),
        ("㍿火の見…", "株式会社火の見..."),
        ("か\u3099す", "がす"),
        ("  火事\n\n です ", "火事 です"),
        ("@user 火事 https://t.co/x です", "火事 です"),
        ("@user@example.social 火事<br>です", "火事です"),
        ("<b>big</b> fire", "big fire"),
        ("出火https://t.co/x 事務所", "出火 事務所"),
        ("火\x00事\u2066だ\u2069", "火事だ"),
        ("葛\U000e0100飾区", "葛飾区"),
        ("すご〜い～", "すご~い~"),
        ("(´・ω・`)(>_<)", "(´・ω・`)(>_<)"),
        ("desk@example.com", "desk@example.com"),
    ],
)
@both
def test_it_folds_and_removes(normalise, source, expected):
    assert normalise(source).text == expected


def test_only_the_networks_lose_hashtags():
    assert readable("火事 ＃渋谷 #1 です").text == "火事 #1 です"
    assert searchable("火事 ＃渋谷 #1 です").text == "火事 #渋谷 #1 です"


def test_a_span_covers_all_that_its_characters_came_from():
    post = searchable("@user ㍿ ｶﾞｽ漏れ")
    assert post.text == "株式会社 ガス漏れ"
    assert post.source_span(1, 2) == (6, 7)
    assert post.source_span(5, 7) == (8, 11)


def test_weights_are_shared_out_and_removed_text_gets_none():
    assert readable("@a ｶﾞｽ").spread([0.5, 0.5]) == (0, 0, 0, 0.25, 0.25, 0.5)


@both
@seeded
@given(source=texts)
def test_origins_run_forwards_within_the_source(normalise, source):
    post = normalise(source)
    assert len(post.origins) == len(post.text)
    assert all(0 <= start < end <= len(source) for start, end in post.origins)
    for earlier, later in zip(post.origins, post.origins[1:], strict=False):
        assert earlier == later or earlier[1] <= later[0]


@both
@seeded
@given(source=texts)
def test_each_character_comes_from_its_origin(normalise, source):
    post = normalise(source)
    for char, (start, end) in zip(post.text, post.origins, strict=True):
        origin = source[start:end]
        if char == " ":
            assert origin.isspace()
        else:
            folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", origin).lower())
            assert char in origin + folded.replace("ς", "σς").replace("〜", "~")


@both
@seeded
@given(source=texts)
def test_the_result_is_safe_for_mecab_and_evenly_spaced(normalise, source):
    text = normalise(source).text
    assert b"\0" not in text.encode()
    assert text == " ".join(text.split())


@both
@seeded
@given(source=texts)
def test_spreading_keeps_the_sum(normalise, source):
    post = normalise(source)
    spread = post.spread([1.0] * len(post.text))
    assert len(spread) == len(source)
    assert math.isclose(sum(spread), len(post.text))


def test_katakana_folds_to_hiragana_one_for_one():
    assert fold_kana("ボヤとヴァイオリンー火") == "ぼやとゔぁいおりんー火"


@pytest.mark.parametrize("sign", "#＃﹟")
def test_only_the_networks_lose_a_hashtag_whichever_sign_it_has(sign):
    assert readable(f"煙 {sign}火事").text == "煙"
    assert searchable(f"煙 {sign}火事").text == "煙 #火事"
