import random

from classifier.labels import Example, Harm, Stance, Verdict
from classifier.models.inputs import WINDOW, NetworkInput
from classifier.training.augmentation import with_asides, with_titles
from classifier.training.dataset import Pool
from classifier.training.sampling import mixed_negatives, random_negatives
from classifier.training.supervised import LabelledInputs

BACKGROUND = [f"ordinary {n}" for n in range(4_900)] + [f"phrase {n}" for n in range(100)]


def with_phrase(examples):
    return sum(example.text.startswith("phrase") for example in examples)


def test_a_mixed_sample_is_as_large_as_a_random_one_and_richer_in_phrases():
    plain = random_negatives(BACKGROUND, 100, seed=0)
    mixed = mixed_negatives(BACKGROUND, 100, 0, lambda text: text.startswith("phrase"))
    assert len(set(plain)) == len(set(mixed)) == 100
    assert with_phrase(plain) < 8
    assert 40 <= with_phrase(mixed) <= 60  # half of the pool


def test_posts_come_up_at_their_rates(few_examples):
    posts = [NetworkInput("")] * 1_000
    examples = few_examples[:1] * 1_000
    lessons = LabelledInputs.of(posts, examples, 3) + LabelledInputs.of(posts, examples, 0.1)
    drawn = lessons.draw(random.Random(0))
    assert sum(index < 1_000 for index in drawn) == 3_000
    assert 70 < sum(index >= 1_000 for index in drawn) < 130


def test_folds_cover_every_post_once_share_the_leads_and_keep_copies_together():
    examples = [
        Example(str(n % 20), Verdict.LEAD if n % 20 < 4 else Verdict.NOISE) for n in range(40)
    ]
    pool = Pool(examples, [NetworkInput(example.text) for example in examples])
    folds = [pool.split(fold, 4) for fold in range(4)]
    assert sum(len(inside) for inside, _ in folds) == 40
    for inside, outside in folds:
        assert len(inside.having(Verdict.LEAD)) == 2
        assert not set(inside.examples) & set(outside.examples)


def test_a_variation_keeps_the_posts_words_and_its_question_mark():
    posts = [NetworkInput("揺れた?"), NetworkInput("火事だ!!"), NetworkInput("あ" * WINDOW)] * 30
    variations = with_asides(posts, [NetworkInput("眠い(^^)")], seed=0)
    assert all(old.text.rstrip("!") in new.text for old, new in zip(posts, variations, strict=True))
    assert {"火事だ(^^)", "眠い(^^)火事だ!!"} <= {post.text for post in variations}


def test_a_title_makes_a_lead_fiction_unless_it_is_the_writers_own():
    plea = Example("水が首まで", Verdict.LEAD, harm=Harm.IN_DANGER, stance=Stance.CAUGHT)
    examples = [Example("爆発した", Verdict.LEAD), Example("近所で火事", Verdict.LEAD), plea] * 40
    pairs = list(with_titles(examples, [NetworkInput(e.text) for e in examples], seed=0))
    assert all(post.marked and (post.flags.tv or post.flags.virtual) for _, post in pairs)
    assert {e.text for e, _ in pairs if e.verdict == Verdict.NOISE} == {"爆発した"}
    assert {e.text for e, _ in pairs if e.verdict == Verdict.LEAD} == {e.text for e in examples}
