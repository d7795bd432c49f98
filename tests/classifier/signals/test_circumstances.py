from dataclasses import replace

import pytest

from classifier.judgement import Judgement
from classifier.labels import Harm, Importance, Stance, Verdict
from classifier.signals.circumstances import Circumstances, Speaker, circumstances_of
from classifier.signals.places.gazetteer import packaged_gazetteer

SET_ASIDE = Judgement(score=0.01, lead=False, verdict=Verdict.NOISE, category=None)
LEAD = Judgement(0.9, True, Verdict.LEAD, None, importance=Importance.URGENT, stance=Stance.SEES)


@pytest.mark.parametrize(
    ("changes", "at_risk"),
    [
        ({}, False),
        ({"harm": Harm.IN_DANGER}, True),
        ({"harm": Harm.HURT}, True),
        ({"harm": Harm.HURT, "importance": Importance.NEWS}, False),
        ({"harm": Harm.IN_DANGER, "verdict": Verdict.RELAY}, False),
        ({"harm": Harm.IN_DANGER, "lead": False}, False),
    ],
)
def test_a_life_is_at_risk_in_a_first_hand_report_of_danger_or_grave_injury(changes, at_risk):
    found = circumstances_of("", replace(LEAD, **changes), packaged_gazetteer())
    assert found.speaker == Speaker(Stance.SEES, life_at_risk=at_risk)


def test_a_post_that_the_gate_set_aside_is_read_only_if_it_denies_or_is_explained():
    gazetteer = packaged_gazetteer()
    assert circumstances_of("新宿でお昼", SET_ASIDE, gazetteer) == Circumstances()
    assert circumstances_of("新宿でお昼", SET_ASIDE, gazetteer, explain=True).places
    denial = circumstances_of("新宿の火事はデマ", replace(SET_ASIDE, denies=True), gazetteer)
    assert denial.speaker.denies
    assert denial.places[0].name == "新宿"
