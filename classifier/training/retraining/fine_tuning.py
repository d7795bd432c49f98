"""Training one network further, while holding it to the answers that it gives now."""

import copy
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from classifier.models.attention import AttentionNetwork
from classifier.models.heads import ALL_OUTPUTS, FINER_COLUMNS, STANCE
from classifier.models.logits import SAME_HEAD, lead_log_odds, log_probabilities
from classifier.models.network import Network
from classifier.models.vectors import WordVectors
from classifier.training.loop import TrainingSchedule, fit
from classifier.training.pretraining import LanguageModel
from classifier.training.progress import Listener
from classifier.training.supervised import LabelledInputs, cross_entropy

LABEL_SHARE = 0.2  # of an anchor's target; the rest is what the network says of it now
# Cross-entropy hardly minds a sure answer growing less sure, and that is how borderline posts
# are lost. So an anchor's log-odds are held as well.
HOLD_WEIGHT = 1.0
# Below these log-odds an anchor may move freely, which leaves room to learn a new subject.
PLAINLY_NOISE = -5.0
# Editors never label stance, subject, denial or damage, so those logits are held on every post.
FIXED_COLUMNS, FIXED_WEIGHT = slice(STANCE.columns.start, None), 0.1
NEXT_CHARACTER_WEIGHT = 0.1  # its prediction heads are never saved, so they start untrained


@dataclass(frozen=True)
class Anchors:
    """Posts on which a network should not change its mind."""

    data: LabelledInputs
    log_odds: Tensor  # (posts,)

    @classmethod
    def of(cls, network: Network, data: LabelledInputs) -> Self:
        """By the network's own answers, not the model's, so that its weight in the score holds."""
        logits = network.judge(data.posts).logits.clone()
        targets = torch.lerp(_as_targets(logits), data.targets, LABEL_SHARE)
        return cls(replace(data, targets=targets), lead_log_odds(logits))


def holding_finer_heads(network: Network, verdicts: LabelledInputs) -> LabelledInputs:
    """The verdicts, with the network's present answer for each finer head that has no label."""
    unlabelled = verdicts.targets @ SAME_HEAD == 0
    unlabelled[:, : FINER_COLUMNS.start] = False
    present = _as_targets(network.judge(verdicts.posts).logits)
    return replace(verdicts, targets=torch.where(unlabelled, present, verdicts.targets))


def _as_targets(logits: Tensor) -> Tensor:
    return nn.functional.pad(log_probabilities(logits).exp(), (0, ALL_OUTPUTS - logits.shape[1]))


class FineTuner(nn.Module):
    """A copy of a network to train."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        shared = {id(m): m for m in network.modules() if isinstance(m, WordVectors)}
        self.network = copy.deepcopy(network, shared)

    def train(self, mode: bool = True) -> Self:
        """Dropout and fresh batch statistics would move the anchors by themselves."""
        super().train(False)
        for module in self.modules():
            if isinstance(module, nn.LSTM):
                module.train(mode)  # cuDNN gives no gradients otherwise
        return self

    def learn(
        self,
        verdicts: LabelledInputs | None,
        anchors: Anchors,
        schedule: TrainingSchedule,
        *,
        seed: int,
        stage: str,
        listener: Listener,
    ) -> None:
        """Without `verdicts`, an attention network learns to predict each anchor's characters."""
        network, language = self.network, None
        data = anchors.data if verdicts is None else anchors.data + verdicts
        if verdicts is None and isinstance(network, AttentionNetwork):
            torch.manual_seed(seed)
            language = LanguageModel(network)

        fixed = network.judge(data.posts).logits[:, FIXED_COLUMNS].clone()

        def loss_of(batch: list[int]) -> Tensor:
            device = next(network.parameters()).device
            inputs = [t.to(device) for t in network.encode([data.posts[i] for i in batch])]
            logits = network(*inputs).logits
            indexes = torch.tensor(batch)
            held = indexes < len(anchors.log_odds)
            before, now = anchors.log_odds[indexes[held]], lead_log_odds(logits).cpu()[held]
            drift = nn.functional.smooth_l1_loss(
                torch.where(before < PLAINLY_NOISE, now.clamp(min=PLAINLY_NOISE), now),
                before.clamp(min=PLAINLY_NOISE),
                reduction="sum",
            )
            drift = drift + FIXED_WEIGHT * nn.functional.smooth_l1_loss(
                logits[:, FIXED_COLUMNS].cpu(), fixed[batch], reduction="sum"
            )
            loss = cross_entropy(logits, data.targets[batch]).mean()
            loss = loss + HOLD_WEIGHT * drift.to(device) / len(batch)
            if language is not None:
                loss = loss + NEXT_CHARACTER_WEIGHT * language(inputs[0], inputs[-1])
            return loss

        fit(
            nn.ModuleList([self] if language is None else [self, language.heads]),
            loss_of,
            data.draw,
            schedule,
            lengths=[len(post.text) for post in data.posts] if network.pads else None,
            seed=seed,
            stage=stage,
            listener=listener,
        )
