import subprocess
import sys

import pytest

from benchmarks.paper_examples import paper_examples
from benchmarks.starter import DRAMA, DRAMA_TITLE
from classifier import starter
from classifier.inference import Inference
from classifier.judgement import PhraseKind
from classifier.labels import are_leads, without_relays
from classifier.models.heads import HARM
from classifier.models.inputs import NetworkInput
from classifier.plea_screen import danger_chances, may_be_pleas
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon, starter_incident_words
from classifier.starter import examples
from classifier.text.normalise import readable
from classifier.training.metrics import measure, measure_heads


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


def test_it_is_at_most_30_mb():
    assert sum(path.stat().st_size for path in starter.MODEL.iterdir()) <= 30_000_000


def test_its_card_counts_the_corpus_that_is_shipped(scorer):
    counts = scorer.card.provenance["posts"]
    parts = ("corpus", "hard_cases", "grave_cases", "reminders", "evenings")
    assert sum(counts[part] for part in parts) == len(examples.corpus())


def test_no_held_out_post_is_in_the_corpus():
    taught = {readable(example.text).text for example in examples.corpus()}
    assert not taught & {readable(example.text).text for example in examples.held_out()}


def test_it_finds_the_held_out_leads(scorer):
    held_out = without_relays(examples.held_out())
    scores = [judgement.score for judgement in scorer.score([e.text for e in held_out])]
    assert measure(are_leads(held_out), scores, scorer.card.threshold).f1 > 0.9


def test_its_finer_heads_are_mostly_right_on_the_held_out_posts(scorer):
    held_out = examples.held_out()
    figures = measure_heads(held_out, scorer.score([example.text for example in held_out]))
    assert figures.keys() >= {"importance", "harm", "damage", "stance", "subject", "denial"}
    assert figures["priority"] > 0.9
    assert min(figures.values()) > 0.7


@pytest.mark.parametrize(
    ("text", "at_risk"),
    [
        ("たすけて 水がもう首まできてる 宮崎市", True),
        ("隣のアパートが火事、まだ中に2人いるらしい", True),
        ("祖父が家具の下敷きになっています", True),
        ("家が潰れて母が挟まれています。また余震が来たら崩れます。助けて", True),
        ("中野駅で火事、逃げ遅れた人が見える", True),
        ("駅前で火事。逃げ遅れはいないそうです", False),
        ("衝突事故だけどけが人はいない", False),
        ("あと一歩で轢かれるところだった", False),
        ("ドコモ息してない", False),
        ("レポートが終わらない、助けて", False),
        ("人身事故で車内に閉じ込められた", False),
    ],
)
def test_life_at_risk(scorer, text, at_risk):
    assert scorer.score([text])[0].life_at_risk is at_risk


def test_a_conditional_clause_does_not_bury_a_report(scorer):
    text = "工場が燃えてて消防車が何台も来てる。爆発したら怖いな"
    for explain in (False, True):
        [judgement] = scorer.score([text], explain=explain)
        assert judgement.lead
        assert judgement.priority > 2.5


def test_a_listed_title_quietens_a_drama_but_not_its_viewers(scorer):
    posts = examples.examples_in(DRAMA)
    lexicon = Lexicon({PhraseKind.TV: [DRAMA_TITLE]}, starter_incident_words(), [DRAMA_TITLE])
    judged = list(
        zip(are_leads(posts), scorer.score([e.text for e in posts], lexicon), strict=True)
    )
    for real, lowest, highest in ((True, 0.9, 1), (False, 0, 0.1)):
        flagged = [judgement.lead for is_lead, judgement in judged if is_lead == real]
        assert lowest <= sum(flagged) / len(flagged) <= highest


def test_the_plea_screen_gives_the_gates_chances(scorer):
    texts = ["たすけて 水がもう首まできてる 宮崎市", "また揺れた", "お昼はカレー"]
    logits = scorer.model.networks[0].judge([NetworkInput(text) for text in texts]).logits
    in_danger = logits[:, HARM.columns].softmax(1)[:, 1].numpy()
    assert danger_chances(texts) == pytest.approx(in_danger, abs=1e-4)
    assert may_be_pleas([*texts, "", "@user"]) == [True, False, False, False, False]
    assert may_be_pleas([]) == []


def test_the_plea_screen_does_not_import_pytorch():
    code = "from classifier.plea_screen import may_be_pleas; may_be_pleas(['a']); import sys;"
    subprocess.run([sys.executable, "-c", code + "sys.exit('torch' in sys.modules)"], check=True)


def test_the_quick_networks_score_within_two_points_of_the_trained_ones(scorer):
    posts = [NetworkInput(readable(example.text).text) for example in examples.held_out()[::4]]
    trained, quick = (
        Inference(model, posts, [True] * len(posts)).scores()
        for model in (scorer.model, scorer.model.quickened())
    )
    assert 0 < (trained - quick).abs().max() < 0.02


def test_it_judges_every_example_as_the_papers_do(scorer, shared_data):
    printed = paper_examples(shared_data / "papers")
    assert [j.lead for j in scorer.score([e.text for e in printed])] == are_leads(printed)
