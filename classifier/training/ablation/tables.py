"""Figures over several seeds, as a Markdown table."""

import statistics
from dataclasses import dataclass, field

from classifier.training.metrics import Metrics

COLUMNS = {
    "Recall": "recall",
    "Precision": "precision",
    "F": "f1",
    "Average precision": "average_precision",
    "Balanced accuracy": "balanced_accuracy",
}


@dataclass(frozen=True)
class ResultTable:
    title: str
    rows: dict[str, list[Metrics]] = field(default_factory=dict)  # one Figures per seed

    def add(self, row: str, figures: Metrics) -> None:
        self.rows.setdefault(row, []).append(figures)

    def markdown(self) -> str:
        lines = [["Method", *COLUMNS], ["---"] * (len(COLUMNS) + 1)]
        for name, seeds in self.rows.items():
            cells = [_cell([getattr(seed, key) for seed in seeds]) for key in COLUMNS.values()]
            lines.append([name, *cells])
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(values: list[float]) -> str:
    mean = f"{statistics.mean(values):.3f}"
    return f"{mean} ± {statistics.stdev(values):.3f}" if len(values) > 1 else mean
