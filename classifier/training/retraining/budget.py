"""How many posts a default run trains on, and at what learning rates.

The work, and with it the change, grows with the number of verdicts, and with how many of them are
leads that the active model misses or grades wrongly.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from classifier.training.loop import TrainingSchedule
from classifier.training.retraining.stages import Stage, numbered

MOST_VERDICTS = 3_000  # to an epoch; a larger desk gives each epoch a fresh sample
# Posts to an epoch beside each verdict, and the fewest. They keep what the model knows in place.
REPLAYED, FEWEST_REPLAYED = 2.0, 200
NEGATIVES, FEWEST_NEGATIVES = 0.5, 60
POOL_EPOCHS = 4  # replayed posts and negatives are drawn from pools that last this many epochs
FEWEST_TO_PRETRAIN = 500
# A run is gentle up to the first share of missed leads among the latest verdicts, and boldest from
# the second. False alarms do not count: a gentle run removes them, and keeps the leads like them.
USUAL_MISSES, MANY_MISSES = 0.03, 0.15
MOST_REPEATS = 3  # of a verdict in an epoch
PRETRAINING = TrainingSchedule(1, batch=32, learning_rate=5e-4, anneal=True, clip=1)
SCHEDULES = {
    Stage.GATE: TrainingSchedule(8, batch=64, learning_rate=0.01, anneal=True),
    Stage.UNREALITY: TrainingSchedule(16, batch=64, learning_rate=5e-4, anneal=True),
    Stage.ATTENTION: TrainingSchedule(4, batch=32, learning_rate=1e-3, anneal=True, clip=1),
}
# What the boldest run multiplies each learning rate by.
RATE_FACTORS = {Stage.GATE: 3, Stage.UNREALITY: 4, Stage.ATTENTION: 2}
# Rough CPU-milliseconds a post. Only their proportions matter, for the time that is left.
COSTS = {
    Stage.SIFTING: 0.5,
    Stage.READING: 0.5,
    Stage.PRETRAINING: 6.0,
    Stage.GATE: 0.15,
    Stage.UNREALITY: 0.15,
    Stage.ATTENTION: 2.4,
    Stage.COMPARING: 1.0,
}


@dataclass(frozen=True)
class Budget:
    weights: Sequence[float]  # of the verdicts
    is_lead: Sequence[bool]
    missed: float  # the share of the latest verdicts that are leads which the active model misses
    stream: int  # unreviewed posts to draw on

    @property
    def verdicts(self) -> int:
        return min(round(sum(self.weights)), MOST_VERDICTS)

    @property
    def replayed(self) -> int:
        return max(round(REPLAYED * self.verdicts), FEWEST_REPLAYED)

    @property
    def negatives(self) -> int:
        return max(round(NEGATIVES * self.verdicts), FEWEST_NEGATIVES)

    @property
    def sifted(self) -> int:
        """Some will look like leads, and the mixed sample needs more to choose from."""
        return min(3 * POOL_EPOCHS * self.negatives, self.stream)

    @property
    def pretraining(self) -> int:
        posts = min(self.verdicts // 2, self.stream)
        return posts if posts >= FEWEST_TO_PRETRAIN else 0

    def rates(self) -> list[float]:
        """How often each verdict comes up in an epoch.

        No stream is mostly leads, so where the verdicts are, the rest are repeated.
        """
        pairs = list(zip(self.weights, self.is_lead, strict=True))
        leads = sum(weight for weight, is_lead in pairs if is_lead)
        repeats = min(max(leads / max(sum(self.weights) - leads, 1), 1), MOST_REPEATS)
        rates = [weight if is_lead else weight * repeats for weight, is_lead in pairs]
        scale = self._verdicts_per_epoch / sum(rates)
        return [rate * scale for rate in rates]

    def schedule(self, kind: Stage) -> TrainingSchedule:
        gentle = SCHEDULES[kind]
        return replace(gentle, learning_rate=gentle.learning_rate * self._up_to(RATE_FACTORS[kind]))

    def plan(self, networks: Iterable[tuple[Stage, int]]) -> dict[str, float]:
        """Each stage's share of the work, for networks of these kinds and numbers."""
        known = self.replayed + min(self.negatives, self.stream)
        plan: dict[str, float] = {
            Stage.SIFTING: COSTS[Stage.SIFTING] * self.sifted,
            Stage.READING: COSTS[Stage.READING] * (len(self.weights) + POOL_EPOCHS * known),
        }
        for kind, number in networks:
            if kind == Stage.ATTENTION and self.pretraining:
                cost = COSTS[Stage.PRETRAINING] * self.pretraining
                plan[numbered(Stage.PRETRAINING, number)] = cost
            posts = SCHEDULES[kind].epochs * (self._verdicts_per_epoch + known)
            plan[numbered(kind, number)] = COSTS[kind] * posts
        return plan

    @property
    def _verdicts_per_epoch(self) -> float:
        """Verdicts to an epoch, repeats included."""
        return min(sum(self.weights) * self._up_to(MOST_REPEATS), MOST_VERDICTS)

    def _up_to(self, most: float) -> float:
        """1 for a gentle run, and `most` for the boldest."""
        boldness = (self.missed - USUAL_MISSES) / (MANY_MISSES - USUAL_MISSES)
        return 1 + (most - 1) * min(max(boldness, 0), 1)
