"""The starter's figures for docs/accuracy.md, and the reliability plot.

python -m benchmarks.starter [MODEL] [--development] [--plot docs/images/reliability.png]

`--development` reads no test file. Use it while choosing between models.
"""

import argparse
import gzip
import json
import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.paper_examples import paper_examples
from classifier import starter
from classifier.judgement import Judgement, PhraseKind
from classifier.labels import Category, Example, Harm, Importance, Verdict, are_leads, is_news
from classifier.plea_screen import may_be_pleas
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon, starter_incident_words, starter_lexicon
from classifier.starter.examples import corpus, examples_in
from classifier.text.normalise import readable
from classifier.training.metrics import measure, measure_heads

SHARED = Path("../shared")
DATA = Path(__file__).parent / "data"
WRITTEN = DATA / "written-test.jsonl"
DRAMA, DRAMA_TITLE = DATA / "drama.jsonl", "灰色の砦"
EDGES = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001]

Judged = list[tuple[Example, Judgement]]


def judged(scorer: Scorer, examples: Sequence[Example]) -> Judged:
    return list(zip(examples, scorer.score([e.text for e in examples]), strict=True))


def having(posts: Judged, *verdicts: Verdict) -> Judged:
    return [(example, judgement) for example, judgement in posts if example.verdict in verdicts]


def scores(posts: Judged) -> np.ndarray:
    return np.array([judgement.score for _, judgement in posts])


def truth(posts: Judged) -> np.ndarray:
    return np.array(are_leads(example for example, _ in posts))


def report_finding(name: str, posts: Judged, threshold: float) -> None:
    posts = having(posts, Verdict.LEAD, Verdict.NOISE)
    found, leads = scores(posts), truth(posts)
    figures = measure(leads, found, threshold)
    draws = np.random.default_rng(0).integers(len(posts), size=(500, len(posts)))
    low, high = np.quantile(
        [measure(leads[d], found[d], threshold).f1 for d in draws], [0.025, 0.975]
    )
    print(
        f"{name}: precision {figures.precision:.3f}, recall {figures.recall:.3f},"
        f" F1 {figures.f1:.3f} ({low:.2f} to {high:.2f}), AP {figures.average_precision:.3f}"
    )


def report_heads(name: str, posts: Judged, *more: str) -> None:
    """Every file has labels for importance and harm. `more` names its other heads."""
    figures = measure_heads(*zip(*posts, strict=True))
    print(f"{name}:", ", ".join(f"{h} {figures[h]:.3f}" for h in ("priority", "importance", *more)))
    first = sorted(posts, key=lambda post: -post[1].priority)[:100]
    urgent = [sum(e.importance == Importance.URGENT for e, _ in part) for part in (first, posts)]
    print("  urgent posts among the first 100: {} of {}".format(*urgent))

    harms = [(isinstance(e.harm, Harm), j.harm is not None) for e, j in posts]
    found, missed, false = map(harms.count, [(True, True), (True, False), (False, True)])
    print(
        f"  harm: {found} of {found + missed} found and {false} false;"
        f" precision {found / max(found + false, 1):.2f}, recall {found / (found + missed):.2f}"
    )
    screened = may_be_pleas([example.text for example, _ in posts])
    pleas = [s for (e, _), s in zip(posts, screened, strict=True) if e.harm == Harm.IN_DANGER]
    print(f"  plea screen: {sum(pleas)} of {len(pleas)} in danger, {np.mean(screened):.1%} of all")

    leads = having(posts, Verdict.LEAD)
    groups = {str(grade): [j for e, j in leads if e.importance == grade] for grade in Importance}
    groups["news and urgent"] = [j for e, j in leads if is_news(e)]
    for grade, own in groups.items():
        flagged = sum(judgement.lead for judgement in own)
        print(f"  {grade} leads flagged: {flagged} of {len(own)}, {flagged / max(len(own), 1):.3f}")


def report_drama(scorer: Scorer) -> None:
    examples = examples_in(DRAMA)
    listed = {PhraseKind.TV: [DRAMA_TITLE]}
    unlisted, by_evidence, always = (
        scorer.score([e.text for e in examples], Lexicon(phrases, starter_incident_words(), titles))
        for phrases, titles in (({}, []), (listed, []), (listed, [DRAMA_TITLE]))
    )
    for verdict, name in ((Verdict.NOISE, "on a drama"), (Verdict.LEAD, "by its viewers")):
        rows = [i for i, e in enumerate(examples) if e.verdict == verdict and unlisted[i].lead]
        print(
            f"of {len(rows)} flagged posts {name}, {sum(by_evidence[i].lead for i in rows)} stay"
            f" once it is listed, and {sum(always[i].lead for i in rows)} if it always counts"
        )


def report_stream(stream: Judged, filtered: Judged, threshold: float) -> None:
    leads = scores(having(filtered, Verdict.LEAD))
    for name, cut in (("the threshold", threshold), ("the median lead", np.median(leads))):
        alarms, recall = (scores(stream) >= cut).mean(), (leads >= cut).mean()
        precision = recall / (recall + 999 * alarms)
        print(
            f"stream flagged at {name} ({cut:.3f}): {alarms:.3%};"
            f" precision at one lead in a thousand {precision:.2f}"
        )


def report_categories(name: str, posts: Judged) -> None:
    leads = [(e, j) for e, j in having(posts, Verdict.LEAD) if e.category]
    has_keyword = starter_lexicon().has_incident_word
    print(f"{name}: category, leads, recall, leads with no keyword, their recall, right category")
    accuracies = []
    for category in Category:
        own = [(e, j) for e, j in leads if e.category == category]
        bare = [j.lead for e, j in own if not has_keyword(e.text)]
        if own:
            accuracies.append(np.mean([j.category == category for _, j in own]))
            print(
                f"  {category:8} {len(own):4} {np.mean([j.lead for _, j in own]):.2f}"
                f" {len(bare):4} {np.mean(bare) if bare else np.nan:.2f} {accuracies[-1]:.2f}"
            )
    overall = np.mean([e.category == j.category for e, j in leads])
    print(f"  right category {overall:.3f}, averaged over categories {np.mean(accuracies):.3f}")
    ranked = having(posts, Verdict.LEAD, Verdict.RELAY)
    print(
        f"  a lead outranks a relay in {roc_auc_score(truth(ranked), scores(ranked)):.3f} of pairs"
    )


def report_papers(scorer: Scorer) -> None:
    written = [readable(example.text).text for example in corpus()]
    for example, judgement in judged(scorer, paper_examples(SHARED / "papers")):
        matcher = SequenceMatcher(b=readable(example.text).text)
        likeness = max(matcher.set_seq1(text) or matcher.ratio() for text in written)
        right = "right" if judgement.lead == (example.verdict == Verdict.LEAD) else "WRONG"
        print(f"{right} {judgement.score:.3f} (nearest in corpus {likeness:.2f}) {example.text}")


def report_highlighting(scorer: Scorer, leads: Judged) -> None:
    """A fifth of the characters that the networks read: deleting a link would change nothing."""
    texts = [text for example, _ in leads if (text := readable(example.text).text)]
    whole, rng = scorer.score(texts, explain=True), random.Random(0)

    def drop(orders: list[list[int]]) -> float:
        cut = [
            "".join(text[i] for i in sorted(order[max(round(len(text) / 5), 1) :]))
            for text, order in zip(texts, orders, strict=True)
        ]
        after = scorer.score(cut, explain=True)
        return float(np.mean([a.score - b.score for a, b in zip(whole, after, strict=True)]))

    attended = drop([np.argsort(j.attention or ())[::-1].tolist() for j in whole])
    chance = np.mean([drop([rng.sample(range(len(t)), len(t)) for t in texts]) for _ in range(5)])
    print(
        f"deleting a fifth: most attended {attended:.3f}, random {chance:.3f},"
        f" ratio {attended / chance:.2f}"
    )


def report_reliability(posts: Judged, plot: Path | None) -> None:
    found, leads = scores(posts), truth(posts)
    bins = [(found >= low) & (found < high) for low, high in pairwise(EDGES)]
    points = [(found[b].mean(), leads[b].mean(), b.sum()) for b in bins if b.any()]
    print(f"reliability, with {leads.mean():.2%} leads:")
    for score, share, count in points:
        print(f"  mean score {score:.3f}, leads {share:.3f}, posts {count}")
    if plot is None:
        return
    import matplotlib.pyplot as plt

    mean_scores, shares, counts = np.array(points).T
    figure, axes = plt.subplots(figsize=(4.6, 4.2), layout="constrained")
    axes.plot([0, 1], [0, 1], "--", color="grey")
    axes.errorbar(mean_scores, shares, np.sqrt(shares * (1 - shares) / counts), fmt="o-", capsize=3)
    axes.set(xlabel="Mean score", ylabel="Share that are leads (± 1 standard error)")
    figure.savefig(plot, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=starter.MODEL)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--development", action="store_true")
    options = parser.parse_args()
    scorer, posts = Scorer.load(options.model), SHARED / "posts"
    evening = judged(scorer, examples_in(posts / "written-evening.jsonl"))
    report_heads("development evening", evening)
    report_drama(scorer)
    if options.development:
        return

    report_heads("held-out evening", judged(scorer, examples_in(DATA / "held-out-evening.jsonl")))
    report_heads(
        "importance", judged(scorer, examples_in(posts / "test-importance.jsonl")), "damage"
    )
    filtered, disaster, written = (
        judged(scorer, examples_in(path))
        for path in (posts / "test-filtered.jsonl", posts / "test-disaster.jsonl", WRITTEN)
    )
    with gzip.open(posts / "test-stream.jsonl.gz") as lines:
        stream = judged(scorer, [Example(json.loads(row)["text"], Verdict.NOISE) for row in lines])

    for name, test in (("filtered", filtered), ("disaster", disaster), ("written", written)):
        report_finding(name, test, scorer.card.threshold)
    report_stream(stream, filtered, scorer.card.threshold)
    print(f"stream past the gate: {np.mean([j.attention is not None for _, j in stream]):.1%}")
    report_categories("filtered and disaster", filtered + disaster)
    report_categories("written", written)
    report_papers(scorer)
    report_highlighting(scorer, having(filtered + disaster, Verdict.LEAD))
    report_reliability(
        having(filtered + disaster + stream, Verdict.LEAD, Verdict.NOISE), options.plot
    )


if __name__ == "__main__":
    main()
