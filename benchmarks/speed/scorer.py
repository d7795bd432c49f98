"""The attention network and the whole scorer beside plain PyTorch and ONNX Runtime, on one core."""

import json
import resource

import numpy as np

from benchmarks.speed import baselines, traffic
from benchmarks.speed.desk import new_desk
from benchmarks.speed.reporting import print_table
from classifier.labels import Importance
from classifier.model import Model
from classifier.models.attention import AttentionNetwork
from classifier.models.logits import lead_log_odds
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in

SAMPLE = 6_000  # posts for the bare networks, which are slow
ONNX_CHARACTERS = 1_000  # in a batch: its best size
REPEATS = 5
NEWS = (Importance.NEWS, Importance.URGENT)


def attention_network(model: Model) -> AttentionNetwork:
    return next(net for net in model.networks if isinstance(net, AttentionNetwork))


def command_rate(texts: list[str]) -> float:
    """Posts per CPU-second of `hinomi score`, from its start to its exit."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with new_desk() as desk:
        source = desk.folder / "posts.jsonl"
        records = (json.dumps({"id": str(id), "text": text}) for id, text in enumerate(texts))
        source.write_text("\n".join(records))
        before = used()
        assert desk.run("score", source).stdout.count("\n") == len(texts)
        return len(texts) / (used() - before)


def lost_to_cutoffs(scorer: Scorer, name: str) -> list[object]:
    """Of the posts that a full reading flags. News is so by its label or by that reading."""
    texts, path = [record["text"] for record in traffic.records_in(name)], traffic.POSTS / name
    labelled = examples_in(path) if path.suffix == ".jsonl" else []
    known_news = {example.text for example in labelled if example.importance in NEWS}
    gated, full = scorer.score(texts), scorer.score(texts, in_full=range(len(texts)))
    leads = [
        (not short.lead, text in known_news or long.importance in NEWS)
        for text, short, long in zip(texts, gated, full, strict=True)
        if long.lead
    ]
    everything, news = [lost for lost, _ in leads], [lost for lost, is_news in leads if is_news]
    return [name, *(f"{sum(lost)} of {len(lost):,}" for lost in (everything, news))]


def main() -> None:
    baselines.configure_as_worker()
    scorer, texts = Scorer.load(), baselines.texts_in("test-stream.jsonl.gz")
    trained, optimised = (
        attention_network(scorer.model),
        attention_network(scorer.model.quickened()),
    )
    posts = baselines.network_inputs(texts[:: len(texts) // SAMPLE])
    rate, onnx = baselines.posts_per_cpu_second, baselines.onnx_int8(trained)

    unsorted = [trained.encode(posts[at : at + 200]) for at in range(0, len(posts), 200)]
    plain = rate(baselines.packed(trained), unsorted)
    sorted_rate = rate(trained, baselines.by_length(trained, posts, trained.characters_per_batch))
    onnx_batches = baselines.by_length(trained, posts, ONNX_CHARACTERS)
    own = baselines.by_length(optimised, posts, optimised.characters_per_batch)
    scorer.score(["火事になったら困る"], explain=True)  # loads the parser
    judged = []

    def score_all() -> None:
        judged[:] = scorer.score(texts)

    # A shared machine's speed drifts, so alternate the three and take medians.
    samples = [
        (
            rate(onnx, onnx_batches),
            rate(optimised.eval(), own),
            len(texts) / baselines.cpu_seconds(score_all),
        )
        for _ in range(REPEATS)
    ]
    runtime, ours, whole = np.median(samples, axis=0)

    # Most ordinary posts score near 0 either way, so the difference is taken on a day of leads too.
    surge = baselines.texts_in("quake-day.jsonl.gz")
    compared = posts[::3] + baselines.network_inputs(surge[::3])
    exact, close = (
        lead_log_odds(net.judge(compared).logits).sigmoid() for net in (trained, optimised)
    )

    longer = texts + baselines.texts_in("background.jsonl.gz")
    rates = {
        "Plain PyTorch, packed batches of 200": plain,
        "PyTorch, sorted by length": sorted_rate,
        "ONNX Runtime int8, sorted": runtime,
        "Hinomi's attention network (target: 3× and 1×)": ours,
        "`Scorer.score`, everything included (target: 2.5× ONNX Runtime)": whole,
        f"`hinomi score` on {len(texts):,} posts, with its start (target: 2×)": command_rate(texts),
        f"The same on {len(longer):,} posts": command_rate(longer),
    }
    print_table(
        "Scoring",
        ["", "Posts per CPU-second", "Against plain", "Against ONNX Runtime"],
        [[k, f"{v:,.0f}", f"{v / plain:.1f}×", f"{v / runtime:.2f}×"] for k, v in rates.items()],
    )
    print(f"The network's scores are within {(exact - close).abs().max():.3f} (target 0.02).")
    passed = np.mean([judgement.attention is not None for judgement in judged])
    print(f"{passed:.1%} of the stream passes both cutoffs.\n")
    names = [*sorted(path.name for path in traffic.POSTS.glob("test-*")), "quake-day.jsonl.gz"]
    print_table(
        "Lost to the cutoffs",
        ["Posts", "Leads", "News and urgent leads (target: none)"],
        [lost_to_cutoffs(scorer, name) for name in names],
    )


if __name__ == "__main__":
    main()
