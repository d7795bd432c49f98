"""The attention network and the whole scorer beside plain PyTorch and ONNX Runtime, on one core."""

import numpy as np

from benchmarks.speed import rivals
from benchmarks.speed.reporting import print_table
from classifier.model import Model
from classifier.models.attention import AttentionNetwork
from classifier.models.network import lead_log_odds
from classifier.scorer import Scorer

SAMPLE = 6_000  # posts for the bare networks, which are slow
ONNX_CHARACTERS = 1_000  # in a batch: its best size
TURNS = 5


def attention_network(model: Model) -> AttentionNetwork:
    return next(net for net in model.networks if isinstance(net, AttentionNetwork))


def main() -> None:
    rivals.as_in_a_worker()
    scorer, texts = Scorer.load(), rivals.texts_in("test-stream.jsonl.gz")
    trained, quick = attention_network(scorer.model), attention_network(scorer.model.quickened())
    posts = rivals.evidence_of(texts[:: len(texts) // SAMPLE])
    rate, onnx = rivals.posts_per_cpu_second, rivals.onnx_int8(trained)

    as_they_come = [trained.encode(posts[at : at + 200]) for at in range(0, len(posts), 200)]
    plain = rate(rivals.packed(trained), as_they_come)
    in_order = rate(trained, rivals.by_length(trained, posts, trained.characters_per_batch))
    theirs = rivals.by_length(trained, posts, ONNX_CHARACTERS)
    own = rivals.by_length(quick, posts, quick.characters_per_batch)
    scorer.score(["火事になったら困る"], explain=True)  # loads the parser
    judged = []

    def score_all() -> None:
        judged[:] = scorer.score(texts)

    # A shared machine's speed drifts, so these three take turns, and each is given its median.
    turns = [
        (rate(onnx, theirs), rate(quick.eval(), own), len(texts) / rivals.cpu_seconds(score_all))
        for _ in range(TURNS)
    ]
    runtime, ours, whole = np.median(turns, axis=0)

    # Most ordinary posts score near 0 either way, so the difference is taken on a day of leads too.
    surge = rivals.texts_in("quake-day.jsonl.gz")
    compared = posts[::3] + rivals.evidence_of(surge[::3])
    exact, close = (lead_log_odds(net.judge(compared).logits).sigmoid() for net in (trained, quick))

    rates = {
        "Plain PyTorch, packed batches of 200": plain,
        "PyTorch, sorted by length": in_order,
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
