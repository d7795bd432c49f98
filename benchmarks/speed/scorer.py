"""The attention network and the whole scorer beside plain PyTorch and ONNX Runtime, on one core."""

import numpy as np

from benchmarks.speed import baselines
from benchmarks.speed.reporting import print_table
from classifier.model import Model
from classifier.models.attention import AttentionNetwork
from classifier.models.logits import lead_log_odds
from classifier.scorer import Scorer

SAMPLE = 6_000  # posts for the bare networks, which are slow
ONNX_CHARACTERS = 1_000  # in a batch: its best size
REPEATS = 5


def attention_network(model: Model) -> AttentionNetwork:
    return next(net for net in model.networks if isinstance(net, AttentionNetwork))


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

    rates = {
        "Plain PyTorch, packed batches of 200": plain,
        "PyTorch, sorted by length": sorted_rate,
        "ONNX Runtime int8, sorted": runtime,
        "Hinomi's attention network (target: 3× and 1×)": ours,
        "`Scorer.score`, everything included (target: 2× ONNX Runtime)": whole,
    }
    print_table(
        "Scoring",
        ["", "Posts per CPU-second", "Against plain", "Against ONNX Runtime"],
        [[k, f"{v:,.0f}", f"{v / plain:.1f}×", f"{v / runtime:.2f}×"] for k, v in rates.items()],
    )
    print(f"The network's scores are within {(exact - close).abs().max():.3f} (target 0.02).")
    passed = np.mean([judgement.attention is not None for judgement in judged])
    print(f"{passed:.1%} of the stream passes the gate.")
    for name, some, gated in (("stream", texts, judged), ("quake-day", surge, scorer.score(surge))):
        full = scorer.score(some, in_full=range(len(some)))
        kept = [short.lead for short, long in zip(gated, full, strict=True) if long.lead]
        print(f"It loses {kept.count(False)} of {len(kept):,} leads in the {name} posts.")


if __name__ == "__main__":
    main()
