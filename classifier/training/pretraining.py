"""Next-character pre-training, the first paper's "multi-task learning" (section 2.3)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from classifier.models.attention import PADDING, AttentionNetwork, mirror
from classifier.models.inputs import NetworkInput
from classifier.training.loop import TrainingSchedule, fit
from classifier.training.progress import Listener, silent

PAPER_SCHEDULE = TrainingSchedule(epochs=3)


class LanguageModel(nn.Module):
    """A prediction head on each direction. The heads are never saved: they can recite posts."""

    def __init__(self, network: AttentionNetwork) -> None:
        super().__init__()
        self.network = network
        classes = network.embedding.num_embeddings
        # Characters are numbered commonest first, and a full softmax would cost more than the LSTM.
        cutoffs = sorted({min(cutoff, classes - 1) for cutoff in (200, 1000)})
        self.heads = nn.ModuleList(
            nn.AdaptiveLogSoftmaxWithLoss(network.config.hidden, classes, cutoffs, div_value=2)
            for _ in network.directions
        )

    def pairs(self, direction: int, characters: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each state, and the character that its direction reads next (padding, at the end)."""
        ordered = mirror(characters, lengths) if direction else characters
        following = nn.functional.pad(ordered[:, 1:], (0, 1), value=PADDING)
        real = torch.arange(ordered.shape[1], device=ordered.device) < lengths[:, None]
        return self.network.states(direction, ordered)[real], following[real]

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        losses = []
        for direction, head in enumerate(self.heads):
            states, following = self.pairs(direction, characters, lengths)
            with torch.autocast("cpu", enabled=False):  # the adaptive softmax needs one precision
                losses.append(head(states.float(), following).loss)
        return torch.stack(losses).mean()


def pretrain(
    network: AttentionNetwork,
    posts: Sequence[NetworkInput],
    schedule: TrainingSchedule = PAPER_SCHEDULE,
    *,
    seed: int,
    stage: str = "pre-training",
    listener: Listener = silent,
) -> None:
    torch.manual_seed(seed)
    model = LanguageModel(network)

    def loss_of(batch: list[int]) -> Tensor:
        characters, _, lengths = network.encode([posts[index] for index in batch])
        device = network.embedding.weight.device
        loss: Tensor = model(characters.to(device), lengths.to(device))
        return loss

    fit(
        model,
        loss_of,
        lambda _: range(len(posts)),
        schedule,
        lengths=[len(post.text) for post in posts],
        seed=seed,
        stage=stage,
        listener=listener,
    )


def copy_encoder(network: AttentionNetwork, pretrained: AttentionNetwork) -> None:
    """Start `network` from the embedding and LSTMs of `pretrained`. It may have more characters."""
    known = pretrained.embedding.weight.detach()
    network.embedding.weight.detach()[: len(known)] = known
    network.directions.load_state_dict(pretrained.directions.state_dict())
