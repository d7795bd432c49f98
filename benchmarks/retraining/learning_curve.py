"""Balanced accuracy on MedWeb as verdicts come in, by the teach queue and at random.

python -m benchmarks.retraining.learning_curve [SHARED]
"""

import random
from collections.abc import Iterator, Sequence

from benchmarks.retraining import desk
from classifier.labels import Example
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in
from classifier.training.retraining.choosing import Unreviewed, most_instructive

VERDICTS = (50, 100, 200, 500, 1000)
ORDINARY_POSTS = 20_000
CHOSEN, DRAWN = 17, 3  # a round of the teach queue


def main() -> None:
    parser = desk.parser_for(__doc__)
    parser.add_argument("--verdicts", type=int, nargs="+", default=VERDICTS)
    options = parser.parse_args()
    pool = examples_in(options.shared / "reference/medweb-train.jsonl")
    test = examples_in(options.shared / "reference/medweb-test.jsonl")
    ordinary = desk.texts_in(options.shared / "posts/background.jsonl.gz", options.seed)
    starter = Scorer.load(options.model)
    print(f"starter: {desk.figures(starter, test).balanced_accuracy:.3f}", flush=True)
    for teach in (True, False):
        models = curve(starter, pool, ordinary, options.verdicts, options.seed, teach=teach)
        for count, model in zip(options.verdicts, models, strict=True):
            found = desk.figures(model, test)
            print(
                f"{'teach queue' if teach else 'random'}, {count}: {found.balanced_accuracy:.3f}"
                f" (average precision {found.average_precision:.3f})",
                flush=True,
            )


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
        judgements = model.score([example.text for example in waiting]) if teach else []
        posts = [
            Unreviewed(example.text, judgement.score, judgement.disagreement)
            for example, judgement in zip(waiting, judgements, strict=False)
        ]
        while len(verdicts) < count:
            seen = [example.text for example in verdicts[-200:]]
            picks = most_instructive(posts, model.card.threshold, CHOSEN, seen)
            picks += [at for at in range(CHOSEN + DRAWN) if at not in picks][:DRAWN]
            picks = picks[: count - len(verdicts)]
            verdicts += [waiting[at] for at in picks]
            for at in sorted(picks, reverse=True):
                del waiting[at], posts[at : at + 1]
        stream = [*ordinary[:ORDINARY_POSTS], *(example.text for example in waiting)]
        model = desk.retrained(model, verdicts, rng.sample(stream, len(stream)), seed)
        yield model


if __name__ == "__main__":
    with desk.costing():
        main()
