"""Arithmetic on rows of logits, laid out as in `heads`."""

from collections.abc import Sequence

import torch
from torch import Tensor

from classifier.labels import Example, Importance
from classifier.models.heads import ALL_OUTPUTS, HEADS, VERDICT

LOSS_WEIGHTS = torch.tensor([head.loss_weight for head in HEADS for _ in head.answers])
# (outputs, outputs): 1 where two columns belong to one head.
SAME_HEAD = torch.block_diag(*(torch.ones(len(h.answers), len(h.answers)) for h in HEADS))


def log_probabilities(logits: Tensor) -> Tensor:
    """The log-softmax of every head at once."""
    width = logits.shape[-1]
    exact = logits.double()  # so that the exponentials need no shift
    return (exact - (exact.exp() @ SAME_HEAD[:width, :width].to(exact)).log()).float()


def lead_log_odds(logits: Tensor) -> Tensor:
    verdicts = logits[..., VERDICT.columns]
    return verdicts[..., 0] - verdicts[..., 1:].logsumexp(-1)


def news_chance(importance_logits: Tensor) -> Tensor:
    """The chance that a post is graded news or urgent, supposing that it is real."""
    return importance_logits.softmax(-1)[..., Importance.NEWS.grade :].sum(-1)


def targets_for(examples: Sequence[Example]) -> Tensor:
    """One row per example, laid out like logits. A head without a label is all zeros."""
    targets = torch.zeros(len(examples), ALL_OUTPUTS)
    for head in HEADS:
        columns = {answer: head.columns.start + n for n, answer in enumerate(head.answers)}
        labels = list(map(head.label_of, examples))
        rows = [row for row, label in enumerate(labels) if label is not None]
        targets[rows, [columns[labels[row]] for row in rows]] = 1
    return targets
