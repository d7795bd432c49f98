import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.signals.conditionals import MAX_SENTENCE
from classifier.signals.hypothesis import HypothesisRule, is_hypothetical
from classifier.signals.lexicon import Lexicon, starter_lexicon
from classifier.signals.parsers import Chunk

SUPPOSITIONS = [
    "近くで爆発が起きたら怖いな",
    "火事になったら、どこに逃げるべきだろう",
    "火事だったらこまるなぁ",
    "もし地震が来たらどうしよう",
    "今地震きたら終わる",
    "地震が来たらすぐ逃げて",
    "停電したら冷蔵庫の中身が全滅だ",
    "電車が止まれば会社休めるのに",
    "明日電車止まったらいいな",
    "台風が来るなら買い物しておこう",
    "津波が来ると怖いから高台に住みたい",
    "火災の場合は階段を使ってください",
    "あのとき火事になってたら死んでた",
    "ここで事故ってたら大変なことになってた",
    "地震が来たら困ると思って水を買った",
    "これ落としたら爆発するよ",
    "火事になったら煙が見えるはず",
    "おはよう。@user ｶﾞｽ漏れしたら\nどうする？ #防災",
]
DISCOVERIES = [
    "外に出たら火事だった",
    "外に出たら隣が燃えてた",
    "駅に着いたら人身事故",
    "駅に着いたら電車止まってるんだけど",
    "家に帰ったら停電してて真っ暗",
    "家に帰ったら停電なんだけど",
    "窓を開けたら焦げ臭いにおいがする",
    "窓を開けると煙が上がっていた",
    "外を見たら火事っぽい",
    "外を見たら火事かもしれない",
    "寝てたら揺れた",
    "地震が来たら棚が倒れた",
    "揺れたら本が落ちて、猫が逃げた",
    "火事かと思ったら本当に火事",
    "電車乗ったら止まるし最悪",
    "消防車について行ったら近所の家",
    "そういえば停電だ",
]
GUESSES_AND_FACTS = [
    "たくさんの煙が見える、火事だったらこまるなぁ",
    "煙がすごい、火事だったらやだな",
    "サイレン鳴ってる。火事だったら怖い",
    "火事だったらやだな、焦げ臭いし",
    "変な音がしたけど爆発だったらどうしよう",
    "消防車が何台も通った。火事なら近いな",
    "空が赤いけど火事だったら怖い",
    "電車動かない。人身事故だったら長引くな",
    "地震だ！津波が来たらどうしよう",
    "揺れてる、大きい地震だったら怖い",
    "もしかしたら火事かも",
    "停電が復旧したら連絡します",
    "このまま電車が止まってたら遅刻する",
    "早く避難しなければならない",
]
UNLINKED = ["火事だ。暇だったら来て", "雨が降ったら傘を買う", "隣が火事です", "火事やたら多い", ""]


def flagged(texts, **options):
    flags = is_hypothetical(texts, starter_lexicon(), **options)
    return [text for text, flag in zip(texts, flags, strict=True) if flag]


def one_chunk_each(sentences):
    return [[Chunk(0, len(sentence), None)] for sentence in sentences]


def test_by_default_only_suppositions_are_flagged():
    assert flagged(DISCOVERIES + SUPPOSITIONS + GUESSES_AND_FACTS + UNLINKED) == SUPPOSITIONS


def test_the_papers_rule_also_flags_discoveries_and_guesses():
    texts = [*SUPPOSITIONS, DISCOVERIES[0], GUESSES_AND_FACTS[0]]
    assert flagged(texts + UNLINKED, rule=HypothesisRule.PAPER) == texts


@pytest.mark.parametrize(
    ("chunks", "linked"),
    [
        ([Chunk(0, 9, None)], True),
        ([Chunk(0, 3, 1), Chunk(3, 7, 2), Chunk(7, 9, None)], True),
        ([Chunk(0, 3, None), Chunk(3, 7, 0), Chunk(7, 9, 0)], True),
        ([Chunk(0, 3, 2), Chunk(3, 7, 2), Chunk(7, 9, None)], False),
        ([], False),
    ],
)
def test_the_words_must_share_a_chunk_or_a_dependency(chunks, linked):
    assert bool(flagged(["爆発が起きたら怖い"], parser=lambda _: [chunks])) == linked


def test_only_sentences_that_can_change_the_answer_are_parsed_in_one_batch():
    batches = []

    def parser(sentences):
        batches.append(sentences)
        return one_chunk_each(sentences)

    texts = ["眠い。火事になったら困る。寝る", "外に出たら火事だった", *UNLINKED]
    flagged(texts, parser=parser, rule=HypothesisRule.PAPER)
    flagged(texts, parser=parser)
    flagged(UNLINKED, parser=parser)
    assert batches == [["火事になったら困る。", "外に出たら火事だった"], ["火事になったら困る。"]]


def test_the_desks_own_incident_words_are_used():
    texts = ["隕石が落ちたら怖い", "火事になったら怖い"]
    assert is_hypothetical(texts, Lexicon({}, ["隕石"])) == [True, False]


def test_a_sentence_longer_than_ginza_accepts_is_read_in_pieces():
    assert flagged(["あ" * MAX_SENTENCE * 60 + "火事になったら困る"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*"、。 \0と煙でた", "火事", "だったら", "なら", "見える", "もし"]))
)
def test_the_default_never_flags_what_the_papers_rule_does_not(pieces):
    texts, parsed = ["".join(pieces)], []

    def parser(sentences):
        parsed.extend(sentences)
        return one_chunk_each(sentences)

    by_paper = flagged(texts, parser=parser, rule=HypothesisRule.PAPER)
    assert bool(by_paper) == bool(parsed)
    assert flagged(texts, parser=one_chunk_each) in ([], by_paper)
