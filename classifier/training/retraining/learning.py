"""A candidate model from the active one, a desk's verdicts and its stream.

The work, and with it the change, grows with the number of verdicts.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import torch

from classifier import presets
from classifier.card import ModelError
from classifier.judgement import Judgement
from classifier.labels import Example, Verdict, are_leads
from classifier.model import Model
from classifier.models.evidence import Evidence
from classifier.models.network import ALL_OUTPUTS, Network
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.training.checkpoints import Checkpoints
from classifier.training.gathering import gather
from classifier.training.lessons import Lessons
from classifier.training.loop import Schedule
from classifier.training.material import Material, Pool
from classifier.training.progress import Listener, Step, silent
from classifier.training.retraining.cases import Sides
from classifier.training.retraining.levelling import levelled
from classifier.training.retraining.negatives import plainly_ordinary
from classifier.training.retraining.stages import Stage, numbered
from classifier.training.retraining.tuning import Anchors, Pupil
from classifier.training.sampling import mixed_negatives

MOST_VERDICTS = 3_000  # to an epoch; a larger desk gives each epoch a fresh sample
# Posts to an epoch beside each verdict, and the fewest. They keep what the model knows in place.
REVISION, FEWEST_REVISED = 2.0, 200
NEGATIVES, FEWEST_NEGATIVES = 0.5, 60
POOL_EPOCHS = 4  # revision and negatives are drawn from pools that last this many epochs
LEVELLING_POSTS = 1_500
FEWEST_TO_PRETRAIN = 500
PRETRAINING = Schedule(1, batch=32, learning_rate=5e-4, anneal=True, clip=1)
SCHEDULES = {
    Stage.GATE: Schedule(8, batch=64, learning_rate=0.01, anneal=True),
    Stage.UNREALITY: Schedule(8, batch=64, learning_rate=5e-4, anneal=True),
    Stage.ATTENTION: Schedule(4, batch=32, learning_rate=1e-3, anneal=True, clip=1),
}
# Rough CPU-milliseconds a post. Only their proportions matter, for the time that is left.
COSTS = {
    Stage.SIFTING: 0.5,
    Stage.READING: 0.5,
    Stage.PRETRAINING: 6.0,
    Stage.GATE: 0.2,
    Stage.UNREALITY: 0.15,
    Stage.ATTENTION: 2.4,
    Stage.COMPARING: 1.0,
}
_TEXTS_PER_STEP = 500


def judged(
    scorer: Scorer, texts: Sequence[str], lexicon: Lexicon, stage: str, listener: Listener
) -> list[Judgement]:
    judgements: list[Judgement] = []
    for first in range(0, len(texts), _TEXTS_PER_STEP):
        judgements += scorer.score(texts[first : first + _TEXTS_PER_STEP], lexicon)
        listener(Step(stage, len(judgements), len(texts)))
    return judgements


@dataclass(frozen=True)
class Retraining:
    active: Scorer
    sides: Sides
    stream: Sequence[str]  # unreviewed posts, in random order
    corpus: Sequence[Example]
    lexicon: Lexicon
    preset: str = presets.DEFAULT
    seed: int = 0
    listener: Listener = silent

    def run(self, name: str) -> Model:
        if not self.sides.taught:
            raise ModelError("there are no verdicts to learn from yet")
        model = self._tuned() if self.preset == presets.DEFAULT else self._from_scratch()
        if not all(p.isfinite().all() for net in model.networks for p in net.parameters()):
            raise ModelError("training diverged: some weights are no longer numbers")
        return replace(model, card=replace(model.card, name=name))

    def plan(self) -> dict[str, float]:
        """Each stage's share of the work. Empty for the papers' presets, which have their own."""
        if self.preset != presets.DEFAULT:
            return {}
        epoch = self._verdicts + self._revised + min(self._negatives, len(self.stream))
        plan: dict[str, float] = {
            Stage.SIFTING: COSTS[Stage.SIFTING] * len(self._sifted),
            Stage.READING: COSTS[Stage.READING] * POOL_EPOCHS * epoch,
        }
        for kind, number, _ in self._networks():
            if kind == Stage.ATTENTION and self._text:
                plan[numbered(Stage.PRETRAINING, number)] = COSTS[Stage.PRETRAINING] * len(
                    self._text
                )
            plan[numbered(kind, number)] = COSTS[kind] * SCHEDULES[kind].epochs * epoch
        return plan

    @cached_property
    def _verdicts(self) -> int:
        return min(round(sum(self.sides.weights)), MOST_VERDICTS)

    @property
    def _revised(self) -> int:
        return max(round(REVISION * self._verdicts), FEWEST_REVISED)

    @property
    def _negatives(self) -> int:
        return max(round(NEGATIVES * self._verdicts), FEWEST_NEGATIVES)

    @property
    def _sifted(self) -> Sequence[str]:
        """Some will look like leads, and the mixed sample needs more to choose from."""
        default = self.preset == presets.DEFAULT
        return self.stream[: 3 * POOL_EPOCHS * self._negatives] if default else self.stream

    @property
    def _text(self) -> Sequence[str]:
        """The stream as pre-training text."""
        text = self.stream[: self._verdicts // 2]
        return text if len(text) >= FEWEST_TO_PRETRAIN else []

    def _ordinary(self) -> list[str]:
        leads = [c.example.text for c in self.sides.taught if c.example.verdict == Verdict.LEAD]
        judgements = judged(self.active, self._sifted, self.lexicon, Stage.SIFTING, self.listener)
        return plainly_ordinary(
            self._sifted, judgements, self.active.card.threshold, leads[-MOST_VERDICTS:]
        )

    def _networks(self) -> Iterator[tuple[Stage, int, Network]]:
        """Each with its kind, and its number among those of that kind."""
        seen: Counter[str] = Counter()
        for member, network in zip(
            self.active.card.members, self.active.model.networks, strict=True
        ):
            seen[member.kind] += 1
            yield Stage(member.kind), seen[member.kind], network

    def _tuned(self) -> Model:
        negatives = mixed_negatives(
            self._ordinary(),
            POOL_EPOCHS * self._negatives,
            self.seed,
            lambda text: bool(self.lexicon.find_phrases(text)),
        )
        revised = self._revision()
        rest = sorted(set(self.corpus) - set(revised), key=lambda example: example.text)
        taught, revision, unrevised, noise, text = self._pools(
            [case.example for case in self.sides.taught],
            revised,
            random.Random(self.seed).sample(rest, min(LEVELLING_POSTS, len(rest))),
            negatives,
            [Example(text, Verdict.NOISE) for text in self._text],  # never taught as such
        )
        verdicts = replace(taught.each(1), rates=self.sides.weights).thinned_to(MOST_VERDICTS)
        known = revision.up_to(self._revised) + noise.up_to(self._negatives)
        networks = [
            self._tune(kind, number, network, verdicts, known, text.posts)
            for kind, number, network in self._networks()
        ]
        provenance = {
            "preset": self.preset,
            "seed": self.seed,
            "from": self.active.card.name,
            "posts": {
                "verdicts": len(taught),
                "corpus": len(revision),
                "negatives": len(noise),
                "pre-training": len(text),
            },
            "schedules": {kind.value: vars(schedule) for kind, schedule in SCHEDULES.items()},
        }
        tuned = Model(replace(self.active.card, provenance=provenance), tuple(networks))
        return levelled(tuned, self.active.model, unrevised.posts)

    def _pools(self, *groups: Sequence[Example]) -> list[Pool]:
        posts = iter(
            gather(
                [example.text for group in groups for example in group],
                self.lexicon,
                rule=self.active.rule,
                parser=self.active.parser,
                stage=Stage.READING,
                listener=self.listener,
            )
        )
        return [Pool(group, [next(posts) for _ in group]) for group in groups]

    def _revision(self) -> list[Example]:
        """Weighted towards leads as the verdicts are towards noise, so that neither side wins."""
        leads = [example for example in self.corpus if example.verdict == Verdict.LEAD]
        others = [example for example in self.corpus if example.verdict != Verdict.LEAD]
        taught_leads = fmean(are_leads(case.example for case in self.sides.taught))
        count, rng = POOL_EPOCHS * self._revised, random.Random(self.seed)
        wanted = round(count * (0.75 - taught_leads / 2))
        return rng.sample(leads, min(wanted, len(leads))) + rng.sample(
            others, min(count - wanted, len(others))
        )

    def _tune(
        self,
        kind: Stage,
        number: int,
        network: Network,
        verdicts: Lessons,
        known: Lessons,
        text: Sequence[Evidence],
    ) -> Network:
        pupil = Pupil(network)
        learn = partial(pupil.learn, seed=self.seed + number, listener=self.listener)
        if kind == Stage.ATTENTION and text:
            unlabelled = Lessons(text, torch.zeros(len(text), ALL_OUTPUTS), [1] * len(text))
            stage = numbered(Stage.PRETRAINING, number)
            learn(None, Anchors.of(network, unlabelled), PRETRAINING, stage=stage)
        learn(verdicts, Anchors.of(network, known), SCHEDULES[kind], stage=numbered(kind, number))
        return pupil.network

    def _from_scratch(self) -> Model:
        # These bring in gensim, which the default run has no use for.
        from classifier.training import embeddings
        from classifier.training.building import Build

        rng = random.Random(self.seed)
        cases = zip(self.sides.taught, self.sides.weights, strict=True)
        labelled = [case.example for case, weight in cases if rng.random() < weight]
        material = Material(labelled, self._ordinary(), corpus=self.corpus)
        texts = [*self.stream, *(example.text for example in material.examples)]
        with TemporaryDirectory() as scratch:
            return Build(
                name="",
                material=material,
                vectors=lambda: embeddings.from_texts(lambda: texts, seed=self.seed),
                lexicon=self.lexicon,
                checkpoints=Checkpoints(Path(scratch)),
                preset=self.preset,
                seed=self.seed,
                parser=self.active.parser,
                listener=self.listener,
            ).run()
