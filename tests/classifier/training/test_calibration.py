import numpy as np
import pytest
from scipy.special import expit, softmax

from classifier.judgement import Judgement
from classifier.labels import Absent, Example, Harm, Importance, Verdict
from classifier.training.calibration import (
    calibrate,
    calibrate_head,
    choose_cutoff,
    choose_threshold,
)
from classifier.training.metrics import Metrics, measure, measure_heads


def test_figures_match_a_count_by_hand():
    figures = measure([1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.5, 0.3, 0.2, 0.1], threshold=0.8)
    expected = Metrics(1 / 2, 1 / 3, 2 / 5, (1 + 2 / 3 + 3 / 4) / 3, (1 / 3 + 2 / 3) / 2)
    for name in Metrics.__slots__:
        assert getattr(figures, name) == pytest.approx(getattr(expected, name))


def test_calibration_recovers_true_odds_and_ignores_a_contrary_network():
    rng = np.random.default_rng(0)
    true = rng.normal(-1, 2, 20_000)
    is_lead = rng.random(len(true)) < expit(true)
    overconfident, contrary = 2 * true + 4, -true + rng.normal(0, 3, len(true))
    fitted = calibrate(np.array([overconfident, contrary]), is_lead, np.ones(len(true)))
    assert fitted.weights == pytest.approx([0.5, 0], abs=0.03)
    assert fitted.bias == pytest.approx(-2, abs=0.1)


def test_a_post_that_stands_for_many_moves_the_odds_as_many_would():
    is_lead = np.arange(2_000) < 1_000
    fitted = calibrate(np.zeros((1, 2_000)), is_lead, np.where(is_lead, 1.0, 9.0))
    assert expit(fitted.bias) == pytest.approx(0.1, abs=0.002)


def test_the_threshold_parts_the_classes_unless_the_stream_would_flood_the_desk():
    scores, is_lead = np.array([0.02, 0.05, 0.4, 0.9]), np.array([False, False, True, True])
    assert 0.05 < choose_threshold(scores, is_lead, np.zeros(1_000)) < 0.4
    assert choose_threshold(scores, is_lead, np.repeat([0, 0.6], [990, 10])) == 0.6


def test_with_a_stream_to_protect_it_takes_the_high_end_of_a_flat_f1():
    scores, is_lead = np.array([0.01, 0.02, 0.4, 0.9]), np.array([False, False, True, True])
    alone = choose_threshold(scores, is_lead, np.array([]))
    assert alone < choose_threshold(scores, is_lead, np.zeros(1_000)) < 0.4


def test_the_gate_cutoff_loses_half_a_percent_and_needs_enough_leads():
    assert choose_cutoff(np.arange(1_001.0), np.array([7.0]), np.array([])) == 5
    assert choose_cutoff(np.arange(100.0), np.array([]), np.array([])) is None


def test_many_easy_written_leads_do_not_outvote_a_few_real_ones():
    assert choose_cutoff(np.arange(1_001.0), np.array([7.0, -2.001]), np.array([])) == -2.01


def test_the_cutoff_loses_no_flagged_news():
    assert choose_cutoff(np.arange(1_001.0), np.array([7.0]), np.array([9.0, 1.0])) == 1


def test_a_head_recovers_true_chances_and_ignores_a_contrary_network():
    rng = np.random.default_rng(0)
    true = rng.normal(0, 2, (20_000, 3))
    targets = rng.multinomial(1, softmax(true, axis=1))
    skewed, contrary = 2 * true + [2, 0, -2], -true + rng.normal(0, 3, true.shape)
    weights, biases = calibrate_head(np.array([skewed, contrary]), targets)
    assert weights == pytest.approx([0.5, 0], abs=0.03)
    assert biases == pytest.approx([-1, 0, 1], abs=0.1)


def test_head_figures_match_a_count_by_hand_and_skip_what_has_no_label():
    lead, news, routine = Verdict.LEAD, Importance.NEWS, Importance.ROUTINE
    examples = [
        Example("a", lead, importance=news, harm=Harm.HURT, damage=("fire", "power")),
        Example("b", lead, importance=routine, harm=Absent.NONE, damage=()),
        Example("c", lead),
        Example("d", Verdict.NOISE),
    ]
    judgements = [
        Judgement(1, True, lead, None, importance=news, harm="hurt", damage=("fire",), priority=2),
        Judgement(1, True, lead, None, importance=news, priority=3),
        Judgement(1, True, lead, None, importance=news, harm="hurt", damage=("gas",), priority=4),
        Judgement(1, True, lead, None, importance=news, harm="hurt", priority=1),
    ]
    expected = {"priority": 1 / 2, "importance": 1 / 2, "harm": 2 / 3, "damage": 2 / 3}
    assert measure_heads(examples, judgements) == pytest.approx(expected)
    assert measure_heads(examples, judgements, fewest=3) == {}
