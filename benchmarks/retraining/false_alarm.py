"""300 verdicts on a new kind of false alarm: how much of it goes, and what else is lost.

python -m benchmarks.retraining.false_alarm [SHARED]
"""

import random
from collections.abc import Sequence

from benchmarks.retraining import desk
from classifier.labels import Example, Reason, Verdict
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in

VERDICTS, UNSEEN, STREAM = 300, 300, 20_000
# Players of an invented town-building game report its disasters as if they were there.
# Only these few words set such a post apart from a real lead.
GAME = (
    "ミナトピア、{}",
    "{} ミナトピア難しすぎ",
    "今日のミナトピア。{}",
    "うちの箱庭市、{}",
    "{} 箱庭市もうだめかも",
    "市長3期目、{}",
    "{} 市長の支持率また下がる",
    "{} 復旧コインが足りない",
    "復旧コイン貯めてたのに{}",
    "{} 住民満足度ゼロ",
    "第7区画を開けたとたん{}",
    "{} 防災ゲージ空っぽ",
)


def main() -> None:
    options = desk.parser_for(__doc__).parse_args()
    rng, starter = random.Random(options.seed), Scorer.load(options.model)
    leads = [
        example.text for example in examples_in(desk.WRITTEN) if example.verdict == Verdict.LEAD
    ]
    rng.shuffle(leads)
    training = false_alarms(starter, leads[0::2], GAME, VERDICTS, rng)
    unseen = false_alarms(starter, leads[1::2], GAME, UNSEEN, rng)
    stream = desk.texts_in(options.shared / "posts/background.jsonl.gz", options.seed)[:STREAM]
    verdicts = [Example(text, Verdict.NOISE, reason=Reason.FICTION) for text in training]
    candidate = desk.retrained(starter, verdicts, stream, options.seed)

    gone = desk.flagged(candidate, unseen).count(False)
    print(f"{len(training)} verdicts remove {gone} of {len(unseen)} unseen false alarms")
    test = examples_in(options.shared / "posts/test-filtered.jsonl")
    for name, model in (("starter", starter), ("candidate", candidate)):
        kept = sum(desk.flagged(model, leads[1::2]))
        print(f"{name}: F1 {desk.metrics(model, test).f1:.3f} on test-filtered;", end=" ")
        print(f"flags {kept} of the {len(leads[1::2])} leads behind the unseen posts")


def false_alarms(
    model: Scorer, leads: Sequence[str], templates: Sequence[str], count: int, rng: random.Random
) -> list[str]:
    """Only what the model does flag is a false alarm."""
    texts = rng.sample(
        [template.format(lead) for lead in leads for template in templates], 3 * count
    )
    flags = desk.flagged(model, texts)
    return [text for text, flag in zip(texts, flags, strict=True) if flag][:count]


if __name__ == "__main__":
    with desk.printing_cost():
        main()
