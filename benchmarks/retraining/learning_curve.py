"""Balanced accuracy on MedWeb as verdicts come in, by the teach queue and at random.

python -m benchmarks.retraining.learning_curve [SHARED]
"""

import random
from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmarks.retraining import desk
from classifier.labels import Example, Verdict
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in
from classifier.training.retraining.active_learning import Reviewed, Unreviewed, most_instructive

VERDICTS = (50, 100, 200, 1000)
PICKS = ("teach", "random")
ORDINARY_POSTS, UNSEEN_POSTS = 20_000, 1_000
CHOSEN, DRAWN = 17, 3  # a round of the teach queue


def main() -> None:
    parser = desk.parser_for(__doc__)
    parser.add_argument("--verdicts", type=int, nargs="+", default=VERDICTS)
    parser.add_argument("--picks", nargs="+", choices=PICKS, default=PICKS)
    options = parser.parse_args()
    pool = examples_in(options.shared / "reference/medweb-train.jsonl")
    test = examples_in(options.shared / "reference/medweb-test.jsonl")
    ordinary = desk.texts_in(options.shared / "posts/background.jsonl.gz", options.seed)
    starter = Scorer.load(options.model)
    print(f"starter: {desk.metrics(starter, test).balanced_accuracy:.3f}", flush=True)
    for teach in (picks == "teach" for picks in options.picks):
        models = curve(starter, pool, ordinary, options.verdicts, options.seed, teach=teach)
        for count, model in zip(options.verdicts, models, strict=True):
            found = desk.metrics(model, test)
            print(
                f"{'teach queue' if teach else 'random'}, {count}: {found.balanced_accuracy:.3f}"
                f" (average precision {found.average_precision:.3f});"
                f" {cutoff_effects(model, test, ordinary[-UNSEEN_POSTS:])}",
                flush=True,
            )


def cutoff_effects(model: Scorer, test: Sequence[Example], ordinary: Sequence[str]) -> str:
    """What the cutoffs lose, and what they save."""
    leads = [example.text for example in test if example.verdict == Verdict.LEAD]
    missed = [
        text for text, flag in zip(leads, desk.flagged(model, leads), strict=True) if not flag
    ]
    hidden = sum(each.lead for each in model.score(missed, in_full=range(len(missed))))
    read = fmean(each.attention is not None for each in model.score(ordinary))
    return f"the cutoffs hide {hidden} of {len(leads)} leads, and pass {read:.0%} of ordinary posts"


def curve(
    model: Scorer,
    pool: Sequence[Example],
    ordinary: Sequence[str],
    counts: Sequence[int],
    seed: int,
    *,
    teach: bool,
) -> Iterator[Scorer]:
    """Each model is retrained from the last, and the unreviewed rest is part of the stream."""
    rng, verdicts = random.Random(seed), list[Example]()
    waiting = rng.sample(pool, len(pool))
    for count in counts:
        if teach:
            review(model, waiting, verdicts, count)
        while len(verdicts) < count:
            verdicts.append(waiting.pop(0))
        stream = [*ordinary[:ORDINARY_POSTS], *(example.text for example in waiting)]
        model = desk.retrained(model, verdicts, rng.sample(stream, len(stream)), seed)
        yield model


def review(model: Scorer, waiting: list[Example], verdicts: list[Example], count: int) -> None:
    """Move posts to `verdicts` round by round, as editors on the Teach page would."""
    judgements = model.score([example.text for example in waiting])
    posts = [
        Unreviewed(example.text, judgement.score, judgement.disagreement)
        for example, judgement in zip(waiting, judgements, strict=True)
    ]
    reviewed = [Reviewed(e.text, e.verdict == Verdict.LEAD, None) for e in verdicts]
    while len(verdicts) < count:
        picks = most_instructive(posts, model.card.threshold, CHOSEN, reviewed)
        picks += [at for at in range(CHOSEN + DRAWN) if at not in picks][:DRAWN]
        for at in sorted(picks[: count - len(verdicts)], reverse=True):
            example, post = waiting.pop(at), posts.pop(at)
            verdicts.append(example)
            reviewed.append(Reviewed(post.text, example.verdict == Verdict.LEAD, post.score))


if __name__ == "__main__":
    with desk.printing_cost():
        main()
