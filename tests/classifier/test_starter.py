import pytest

from benchmarks.paper_examples import paper_examples
from classifier import starter
from classifier.inference import Inference
from classifier.labels import are_leads, without_relays
from classifier.models.inputs import NetworkInput
from classifier.scorer import Scorer
from classifier.starter import examples
from classifier.text.normalise import readable
from classifier.training.metrics import measure


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


def test_it_is_at_most_30_mb():
    assert sum(path.stat().st_size for path in starter.MODEL.iterdir()) <= 30_000_000


def test_its_card_counts_the_corpus_that_is_shipped(scorer):
    counts = scorer.card.provenance["posts"]
    assert counts["corpus"] + counts["hard_cases"] + counts["reminders"] == len(examples.corpus())


def test_no_held_out_post_is_in_the_corpus():
    taught = {readable(example.text).text for example in examples.corpus()}
    assert not taught & {readable(example.text).text for example in examples.held_out()}


def test_it_finds_the_held_out_leads(scorer):
    held_out = without_relays(examples.held_out())
    scores = [judgement.score for judgement in scorer.score([e.text for e in held_out])]
    assert measure(are_leads(held_out), scores, scorer.card.threshold).f1 > 0.9


def test_the_quick_networks_score_within_two_points_of_the_trained_ones(scorer):
    posts = [NetworkInput(readable(example.text).text) for example in examples.held_out()[::4]]
    trained, quick = (
        Inference(model, posts, [True] * len(posts)).pooled()[:, 0]
        for model in (scorer.model, scorer.model.quickened())
    )
    assert 0 < (trained - quick).abs().max() < 0.02


def test_it_judges_every_example_as_the_papers_do(scorer, shared_data):
    printed = paper_examples(shared_data / "papers")
    assert [j.lead for j in scorer.score([e.text for e in printed])] == are_leads(printed)
