import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.judgement import PhraseKind, PhraseSpan
from classifier.signals.lexicon import (
    Lexicon,
    starter_incident_words,
    starter_lexicon,
    starter_phrases,
)
from classifier.signals.titles import Evidence
from classifier.text.normalise import searchable

TV, VIRTUAL, IDIOM = PhraseKind
LEXICON = Lexicon(
    {
        TV: ["ひよっこ", "あさイチ", "江", "生きる", "美しい", "孤独のグルメ", "", " "],
        VIRTUAL: [
            *["スーパーマン", "ONE PIECE", "ガンダム", "機動戦士ガンダム", "孤独のグルメ"],
            *["火の鳥", "竜巻", "交通事故", "新宿", "阪急電車", "ボールペン", "雨の日", "Apple"],
            *["エレベーター", "半沢直樹", "今日", "我が家は火の車"],
        ],
        IDIOM: ["対岸の火事", "火の車", "火に油を注", "火に油"],
    },
    ["火事", "竜巻", "事故", "ガス漏れ"],
)


def found(text, lexicon=LEXICON):
    return [span.text for span in lexicon.find_phrases(text)]


def test_spans_point_into_the_text_as_written():
    assert LEXICON.find_phrases("@user ㍿ ｶﾞﾝﾀﾞﾑとｏｎｅ　Ｐｉｅｃｅは対岸の火事") == (
        PhraseSpan(VIRTUAL, "ｶﾞﾝﾀﾞﾑ", 8, 14),
        PhraseSpan(VIRTUAL, "ｏｎｅ　Ｐｉｅｃｅ", 15, 24),
        PhraseSpan(IDIOM, "対岸の火事", 25, 30),
    )


@pytest.mark.parametrize(
    "text",
    [
        "「ひよっこ」で火事",
        "火事だ #ひよっこ",
        "ひよっこ見た",
        "ひよっこを観てる",
        "朝ドラのひよっこ",
        "ひよっこ、火事のシーンで泣いた",
        "ひよっこ最終回",
    ],
)
def test_an_ordinary_noun_counts_where_it_is_meant_as_a_title(text):
    assert found(text) == ["ひよっこ"]


@pytest.mark.parametrize(
    "text",
    [
        "まだひよっこの消防士です",
        "ひよっこみたいな新人",
        "#ひよっこ消防士",
        "雨の日にボールペンをなくした",
        "Appleの店のエレベーターが止まった",
        "エレベーター見たら止まってた",
        "映画館のエレベーターが止まった",
        "今日ドラマ見てたら揺れた",
        "「江」も「生きる」も「美しい」も見た",
        "竜巻を見た #竜巻",
        "【交通事故】映画みたいな交通事故見た",
        "#新宿 で火事",
        "阪急電車が止まってる",
        "スーパーマンションが火事",
        "ガンダムシリーズ",
        "someone pieces",
        "出火の車",
        "https://example.com/#ガ @one_piece",
    ],
)
def test_everyday_language_and_longer_words_are_no_phrases(text):
    assert found(text) == []


@pytest.mark.parametrize("text", ["『竜巻』を見た", "映画「竜巻」", "竜巻の最終回"])
def test_an_incident_word_counts_only_when_named_as_a_work(text):
    assert found(text) == ["竜巻"]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("機動戦士ガンダムの爆発", ["機動戦士ガンダム"]),
        ("火に油を注いだ", ["火に油を注"]),
        ("昨日半沢直樹見た", ["半沢直樹"]),
        ("「我が家は火の車」", ["我が家は火の車", "火の車"]),
    ],
)
def test_the_longest_phrase_wins_but_a_title_hides_no_idiom(text, phrases):
    assert found(text) == phrases


def test_a_title_on_both_lists_raises_both_flags():
    assert [span.kind for span in LEXICON.find_phrases("孤独のグルメ")] == [TV, VIRTUAL]


def test_it_tells_what_a_title_needs():
    titles = ["ｶﾞﾝﾀﾞﾑ", "ひよっこ", "竜巻", "生きる"]
    assert [LEXICON.evidence_needed(title) for title in titles] == list(Evidence)


def test_incident_words_are_found_at_any_width_but_not_in_links():
    assert LEXICON.has_incident_word("ｶﾞｽ漏れだ")
    assert not Lexicon({}, ["fire"]).has_incident_word("https://example.com/fire")


def test_an_empty_lexicon_finds_nothing():
    assert found("火の車", Lexicon({}, [])) == []


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*"㍿ 、\0\ud83d🔥団", "ｶﾞﾝﾀﾞﾑ", "火の車", "半沢直樹", "@a "])))
def test_a_span_always_holds_its_phrase(pieces):
    text = "".join(pieces)
    for span in LEXICON.find_phrases(text):
        assert text[span.start : span.end] == span.text
        assert searchable(span.text).text in ("ガンダム", "火の車", "半沢直樹")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("あさイチで火事の特集", TV),
        ("べっぴんさん見てる", TV),
        ("スーパーマンが火事を消した", VIRTUAL),
        ("マリオパーティで爆発した", VIRTUAL),
        ("スラムダンクは燃える", VIRTUAL),
        ("「火の鳥」の最終回が炎上", VIRTUAL),
        ("海外の事例を対岸の火事と楽観視できない", IDIOM),
        ("火事場の馬鹿力", IDIOM),
        ("火の無いところに煙は立たない", IDIOM),
    ],
)
def test_the_starter_lists_hold_the_papers_examples(text, kind):
    assert kind in {span.kind for span in starter_lexicon().find_phrases(text)}


def test_the_starter_lists_are_large_enough():
    phrases = starter_phrases()
    assert len({searchable(title).text for title in phrases[TV] + phrases[VIRTUAL]}) >= 3000
    assert len(set(phrases[IDIOM])) >= 200


def test_few_leads_get_a_title_flag_from_an_uncleaned_list(shared):
    titles = (shared / "reference/titles.txt").read_text("utf-8").splitlines()
    phrases = starter_phrases()
    lexicon = Lexicon({**phrases, VIRTUAL: [*phrases[VIRTUAL], *titles]}, starter_incident_words())
    with (shared / "posts/test-filtered.jsonl").open(encoding="utf-8") as lines:
        leads = [row["text"] for row in map(json.loads, lines) if row["label"] == "lead"]
    flags = [any(span.kind != IDIOM for span in lexicon.find_phrases(text)) for text in leads]
    share = sum(flags) / len(flags)
    print(f"{sum(flags)} of {len(flags)} leads get a title flag")
    assert share <= 0.03


def test_the_web_process_can_import_it_all_without_torch_or_spacy():
    program = (
        "import sys, classifier.signals.hypothesis, classifier.text.query;"
        "sys.exit(bool({'torch', 'spacy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_ordinary_title_can_be_made_to_count_always():
    phrases, text = {PhraseKind.TV: ["雨の日", "竜巻"]}, "雨の日、竜巻が来た"
    assert not Lexicon(phrases, ["竜巻"]).find_phrases(text)
    found = Lexicon(phrases, ["竜巻"], always=["雨の日"]).find_phrases(text)
    assert [span.text for span in found] == ["雨の日"]


def test_a_phrase_is_found_in_any_spelling_and_once():
    lexicon = Lexicon({IDIOM: ["鬼ヶ島の火事", "鬼が島の火事", "火の車"]}, ["竜巻"])
    found = lexicon.find_phrases("鬼ケ嶋の火事で火ノ車")
    assert [span.text for span in found] == ["鬼ケ嶋の火事", "火ノ車"]
    assert lexicon.has_incident_word("龍巻だ")
