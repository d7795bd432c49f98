import pytest

from classifier.judgement import Judgement
from classifier.labels import Verdict
from classifier.signals.circumstances import Circumstances, circumstances_of
from classifier.signals.places.gazetteer import packaged_gazetteer
from classifier.signals.speaker.wording import who_is_speaking

SET_ASIDE = Judgement(score=0.01, lead=False, verdict=Verdict.NOISE, category=None)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("車内で缶詰状態。人身事故らしい", "caught"),
        ("うちも停電した", "caught"),
        ("窓から黒い煙が見える", "sees"),
        ("ﾊﾟﾄｶｰがたくさん来た", "sees"),
        ("ニュースで見た、あの辺停電してる", "second_hand"),
        ("工場が爆発したらしい", "second_hand"),
        ("おなかすいた", None),
    ],
)
def test_stance(text, stance):
    assert who_is_speaking(text).stance == stance


@pytest.mark.parametrize(
    ("text", "at_risk"),
    [
        ("助けて、浸水で逃げられない", True),
        ("祖父が家具の下敷きになっています", True),
        ("映画館で火事、逃げ遅れた人がいる", True),
        ("衝突事故でけが人が出ている", True),
        ("衝突事故だけどけが人はいない", False),
        ("レポートが終わらない、助けて", False),
        ("主将が負傷した", False),
        ("生き埋めの人は救助されました", False),
        ("生き埋めという情報はデマです", False),
        ("地震で負傷した人は一人もいない", False),
        ("事故ったけど怪我人とかは出なかった", False),
        ("火事でしたが、けが人や大きな被害はありません", False),
        ("すごく揺れたけど怪我しませんでした", False),
        ("事故だ、けが人がいるのに救急車が来ない", True),
        ("事故で怪我して歩けない", True),
        ("ガラスで切って血が止まらない", True),
        ("救助が来ない", True),
        ("隣の人は助かったけど母がまだ下敷きです", True),
        ("映画みたいだけど、目の前で人がはねられた", True),
        ("人倒れとる", True),
        ("人身事故で車内に閉じ込められた", False),
        ("沿線火災で動けない、助けて", False),
        ("塀が倒れて車が下敷きになってる", False),
        ("冠水して足首まで水がある", False),
        ("母に聞いたら棚が倒れてるって", False),
        ("揺れで本棚の下敷きになりかけた", False),
    ],
)
def test_life_at_risk(text, at_risk):
    assert who_is_speaking(text).life_at_risk is at_risk


@pytest.mark.parametrize(
    ("text", "at_risk"),
    [
        ("たすけて 水がもう首まできてる", True),
        ("火事で部屋から出られない 助けて", True),
        ("輪島市鳳至町3丁目 祖母 生き埋め", True),
        ("仕事の山に生き埋め 救助求む", False),
        ("布団が崩れて下敷き 助けて", False),
        ("地震で本が崩れて動けない助けてw", False),
        ("瓦礫の下の人に早く救助が来ますように", False),
        ("「助けて」と119番 住宅火災で1人重体", False),
        ("職場で孤立してる", False),
    ],
)
def test_only_an_earnest_call_outweighs_the_model(text, at_risk):
    assert circumstances_of(text, SET_ASIDE, packaged_gazetteer()).speaker.life_at_risk is at_risk


@pytest.mark.parametrize(
    ("text", "verdict", "at_risk"),
    [
        ("夫が感電して倒れました", Verdict.NOISE, True),
        ("押し入れの雪崩で生き埋め", Verdict.NOISE, False),
        ("トラックにはねられ男性が重体", Verdict.RELAY, False),
    ],
)
def test_where_the_model_is_in_doubt_earnest_words_of_peril_are_enough(text, verdict, at_risk):
    judgement = Judgement(score=0.1, lead=False, verdict=verdict, category=None, attention=())
    assert circumstances_of(text, judgement, packaged_gazetteer()).speaker.life_at_risk is at_risk


@pytest.mark.parametrize(
    ("text", "denies"),
    [
        ("爆発はデマです", True),
        ("津波警報は誤報だった", True),
        ("脱線って本当なの？", True),
        ("デマではありません、火事です", False),
        ("オンデマンドの動画を見た", False),
    ],
)
def test_denial(text, denies):
    assert who_is_speaking(text).denies is denies


def test_a_post_that_the_gate_set_aside_is_read_only_if_it_denies_or_is_explained():
    gazetteer = packaged_gazetteer()
    assert circumstances_of("新宿でお昼", SET_ASIDE, gazetteer) == Circumstances()
    assert circumstances_of("新宿でお昼", SET_ASIDE, gazetteer, explain=True).places
    denial = circumstances_of("新宿の火事はデマ", SET_ASIDE, gazetteer)
    assert denial.speaker.denies
    assert denial.places[0].name == "新宿"
