"""A run on 50 verdicts and no stream should change little. Shuffled labels must not be promoted.

python -m benchmarks.retraining.safety [SHARED]
"""

import random
from dataclasses import replace

from benchmarks.retraining import desk
from classifier.labels import without_relays
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in, held_out
from classifier.training.retraining.comparing import EvaluationSet, ModelScores, compare

FEW, SHUFFLED = 50, 300


def main() -> None:
    options = desk.parser_for(__doc__).parse_args()
    rng, starter = random.Random(options.seed), Scorer.load(options.model)
    # Posts that the starter has not learnt, so that the verdicts do change it.
    written = examples_in(desk.WRITTEN)
    test = examples_in(options.shared / "posts/test-filtered.jsonl")
    stream = desk.texts_in(options.shared / "posts/test-stream.jsonl.gz", options.seed)

    candidate = desk.retrained(starter, rng.sample(written, FEW), [], options.seed)
    for name, model in (("starter", starter), (f"after {FEW} verdicts", candidate)):
        found = desk.metrics(model, test)
        print(
            f"{name}: F1 {found.f1:.3f}, average precision {found.average_precision:.3f};"
            f" {sum(desk.flagged(model, stream))} false alarms in {len(stream):,}",
            flush=True,
        )

    true = rng.sample(written, SHUFFLED)
    others = rng.sample(true, SHUFFLED)
    shuffled = [replace(other, text=one.text) for one, other in zip(true, others, strict=True)]
    candidate = desk.retrained(starter, shuffled, [], options.seed)
    tested = [case.example for case in desk.split_verdicts(shuffled).held_out]
    evaluation = EvaluationSet(without_relays(tested), without_relays(held_out()), [])
    scores = [
        ModelScores(desk.scores(m, evaluation.texts), m.card.threshold)
        for m in (starter, candidate)
    ]
    objections = ", ".join(compare(evaluation, *scores).objections) or "none"
    print(f"{SHUFFLED} shuffled verdicts, objections: {objections}")


if __name__ == "__main__":
    with desk.printing_cost():
        main()
