"""The one training loop."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from classifier.models.network import batches_by_length
from classifier.training.progress import Listener, Step

# Batches are cut from pools sorted by length: little padding, and different batches every epoch.
BATCHES_PER_POOL = 20
# A batch's gradient is added up over parts small enough for the CPU's cache: nearly twice as fast.
CHARACTERS_PER_PART = 3_000


@dataclass(frozen=True)
class TrainingSchedule:
    """Defaults are the first paper's: plain Adam, in batches of 200."""

    epochs: int
    batch: int = 200
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    anneal: bool = False  # warm up, then fall to zero
    clip: float | None = None
    # Adam's. A large one gives smaller steps to weights that seldom have a gradient.
    epsilon: float = 1e-8
    mixed_precision: bool = False  # bfloat16 where the CPU has it: an LSTM trains twice as fast


def shuffled_batches(
    indexes: Sequence[int], size: int, lengths: Sequence[int] | None, rng: random.Random
) -> list[list[int]]:
    order = rng.sample(indexes, len(indexes))
    batches = []
    for start in range(0, len(order), size * BATCHES_PER_POOL):
        pool = order[start : start + size * BATCHES_PER_POOL]
        if lengths is not None:
            pool.sort(key=lengths.__getitem__)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    rng.shuffle(batches)
    return [batch for batch in batches if len(batch) > 1]  # batch normalisation needs two


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """An LSTM's vanishing gradients are slow to multiply unless they count as zero."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)  # it changes all of the thread's arithmetic


@_flushing_denormals()
def fit(
    module: nn.Module,
    loss_of: Callable[[list[int]], Tensor],
    draw_epoch: Callable[[random.Random], Sequence[int]],
    schedule: TrainingSchedule,
    *,
    lengths: Sequence[int] | None,
    seed: int,
    stage: str,
    listener: Listener,
) -> None:
    """Train on the indexes that `draw_epoch` picks, batched by `lengths` if they are given."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    batches = [
        batch
        for _ in range(schedule.epochs)
        for batch in shuffled_batches(draw_epoch(rng), schedule.batch, lengths, rng)
    ]
    module.to("cuda" if torch.cuda.is_available() else "cpu").train()
    optimiser = torch.optim.AdamW(
        module.parameters(),
        schedule.learning_rate,
        eps=schedule.epsilon,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: _annealed(step, len(batches)) if schedule.anneal else 1.0
    )
    in_bfloat16 = schedule.mixed_precision and torch.cpu.get_capabilities().get(
        "avx512_bf16", False
    )
    for done, batch in enumerate(batches, 1):
        optimiser.zero_grad()
        loss = 0.0
        for part in (
            [batch] if lengths is None else batches_by_length(batch, lengths, CHARACTERS_PER_PART)
        ):
            with torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16):
                share = loss_of(part) * len(part) / len(batch)
            torch.autograd.backward(share)
            loss += share.item()
        if schedule.clip is not None:
            nn.utils.clip_grad_norm_(module.parameters(), schedule.clip)
        optimiser.step()
        rates.step()
        listener(Step(stage, done, len(batches), loss))
    module.cpu().eval()


def _annealed(step: int, steps: int) -> float:
    warm_up = steps // 20 + 1
    return min((step + 1) / warm_up, (steps - step) / max(steps - warm_up, 1))
