"""Training the paper-size attention network, beside plain PyTorch with packed batches."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from benchmarks.speed import baselines
from benchmarks.speed.reporting import print_table
from classifier.labels import are_leads, without_relays
from classifier.models.attention import AttentionConfig, AttentionNetwork, character_table
from classifier.models.logits import lead_log_odds
from classifier.starter.examples import examples_in
from classifier.training.loop import TrainingSchedule
from classifier.training.metrics import measure
from classifier.training.miyazaki import characters_only
from classifier.training.supervised import LabelledInputs, train_network

SCHEDULE = TrainingSchedule(epochs=4, batch=200, learning_rate=5e-3)
FOLDS = 3


def cross_validate(kind: type[AttentionNetwork], epochs: int) -> tuple[float, float]:
    """CPU-seconds, and F1 in cross-validation."""
    schedule = replace(SCHEDULE, epochs=epochs)
    examples = without_relays(examples_in(baselines.POSTS / "train.jsonl"))
    posts = characters_only([example.text for example in examples])
    config = AttentionConfig(character_table(post.text for post in posts))
    scores, seconds = np.zeros(len(posts)), 0.0
    for fold in range(FOLDS):
        training = [index for index in range(len(posts)) if index % FOLDS != fold]
        inputs = LabelledInputs.of([posts[i] for i in training], [examples[i] for i in training])
        torch.manual_seed(fold)
        network = kind(config)
        seconds += baselines.cpu_seconds(
            partial(train_network, network, inputs, schedule, seed=fold)
        )
        scores[fold::FOLDS] = lead_log_odds(network.judge(posts[fold::FOLDS]).logits).sigmoid()
    return seconds, measure(are_leads(examples), scores, 0.5).f1


def main() -> None:
    torch.set_num_threads(1)
    plain = cross_validate(baselines.PackedAttentionNetwork, SCHEDULE.epochs)
    results = {f"Plain PyTorch, packed, {SCHEDULE.epochs} epochs": plain}
    for epochs in (SCHEDULE.epochs, SCHEDULE.epochs + 2):
        results[f"Hinomi, {epochs} epochs (target: 5×)"] = cross_validate(AttentionNetwork, epochs)
    print_table(
        "Training",
        ["", "CPU-seconds", "Against plain", "F1"],
        [[k, f"{v:,.0f}", f"{plain[0] / v:.1f}×", f"{f1:.2f}"] for k, (v, f1) in results.items()],
    )


if __name__ == "__main__":
    main()
