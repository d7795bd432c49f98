"""The first paper's figures 4 and 5, drawn from the networks that `hinomi ablate` left behind.

python -m benchmarks.attention_pictures runs/posts docs/images/attention.png
"""

import gzip
import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks.paper_examples import POLICE, RIVER
from classifier.models.logits import lead_log_odds
from classifier.scorer import Scorer
from classifier.starter.examples import examples_in
from classifier.training import miyazaki
from classifier.training.building import PAPER_NEGATIVES
from classifier.training.checkpoints import Checkpoints
from classifier.training.sampling import random_negatives

POSTS = Path("../shared/posts")
STARTER = "Starter model"
FIGURES = {
    POLICE.text: ("FinalState + multi-task", "MeanVector + multi-task", STARTER),
    RIVER.text: ("MeanVector", "MeanVector + multi-task", STARTER),
}


def main(checkpoints: Path, out: Path) -> None:
    with gzip.open(POSTS / "background.jsonl.gz") as lines:
        background = [json.loads(line)["text"] for line in lines]
    examples = examples_in(POSTS / "train.jsonl") + random_negatives(background, PAPER_NEGATIVES, 0)
    trainer = miyazaki.MiyazakiTrainer(examples, Checkpoints(checkpoints), seed=0)

    def read(row: str, text: str) -> tuple[float, list[float]]:
        if row == STARTER:
            [judgement] = Scorer.load().score([text], explain=True)
            return judgement.score, list(judgement.attention or ())
        output = trainer.train(miyazaki.VARIANTS[row]).judge(miyazaki.characters_only([text]))
        assert output.attention is not None
        return lead_log_odds(output.logits).sigmoid().item(), output.attention[0].tolist()

    plt.rcParams["font.family"] = "Noto Sans CJK JP"
    figure, panels = plt.subplots(len(FIGURES), figsize=(9, 3.8), layout="constrained")
    for axes, (text, rows) in zip(panels, FIGURES.items(), strict=True):
        scores, weights = zip(*(read(row, text) for row in rows), strict=True)
        image = axes.imshow(weights, cmap="Oranges", vmin=0, vmax=0.5, aspect="auto")
        labels = [f"{row} (score {score:.2f})" for row, score in zip(rows, scores, strict=True)]
        axes.set_yticks(range(len(rows)), labels)
        axes.set_xticks(range(len(text)), list(text), fontsize=14)
        axes.tick_params(length=0)
    figure.colorbar(image, ax=panels, label="Attention weight", extend="max")
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
