"""A candidate model from the active one, a desk's verdicts and its stream."""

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
from classifier.labels import Example, Verdict, are_leads
from classifier.model import Model
from classifier.models.inputs import NetworkInput
from classifier.models.network import ALL_OUTPUTS, Network
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.training.checkpoints import Checkpoints
from classifier.training.dataset import Pool, TrainingData
from classifier.training.features import network_inputs
from classifier.training.progress import Listener, silent
from classifier.training.retraining.bias_correction import correct_bias
from classifier.training.retraining.budget import MOST_VERDICTS, POOL_EPOCHS, PRETRAINING, Budget
from classifier.training.retraining.cutoffs import lower_cutoffs
from classifier.training.retraining.fine_tuning import Anchors, FineTuner
from classifier.training.retraining.negatives import plainly_ordinary
from classifier.training.retraining.split import Split
from classifier.training.retraining.stages import Stage, numbered
from classifier.training.sampling import mixed_negatives
from classifier.training.scoring import score_with_progress
from classifier.training.supervised import LabelledInputs

LATEST_VERDICTS = 200  # on which the active model's misses are counted
LEVELLING_POSTS = 1_500


@dataclass(frozen=True)
class Retraining:
    active: Scorer
    sides: Split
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
        if self.preset != presets.DEFAULT or not self.sides.taught:
            return {}
        return self._effort.plan((kind, number) for kind, number, _ in self._networks())

    @cached_property
    def _examples(self) -> list[Example]:
        return [case.example for case in self.sides.taught]

    @cached_property
    def _effort(self) -> Budget:
        is_lead = are_leads(self._examples)
        latest = sorted(self.sides.taught, key=lambda case: case.id)[-LATEST_VERDICTS:]
        judgements = self.active.score([case.example.text for case in latest], self.lexicon)
        missed = fmean(
            case.example.verdict == Verdict.LEAD and not judgement.lead
            for case, judgement in zip(latest, judgements, strict=True)
        )
        return Budget(self.sides.weights, is_lead, missed, len(self.stream))

    def _networks(self) -> Iterator[tuple[Stage, int, Network]]:
        """Each with its kind, and its number among those of that kind."""
        seen: Counter[str] = Counter()
        for member, network in zip(
            self.active.card.members, self.active.model.networks, strict=True
        ):
            seen[member.kind] += 1
            yield Stage(member.kind), seen[member.kind], network

    def _ordinary(self, texts: Sequence[str]) -> list[str]:
        leads = [example.text for example in self._examples if example.verdict == Verdict.LEAD]
        judgements = score_with_progress(
            self.active, texts, self.lexicon, Stage.SIFTING, self.listener
        )
        threshold = self.active.card.threshold
        return plainly_ordinary(texts, judgements, threshold, leads[-MOST_VERDICTS:])

    def _tuned(self) -> Model:
        effort, active = self._effort, self.active.model
        negatives = mixed_negatives(
            self._ordinary(self.stream[: effort.sifted]),
            POOL_EPOCHS * effort.negatives,
            self.seed,
            lambda text: bool(self.lexicon.find_phrases(text)),
        )
        revised = self._revision()
        rest = sorted(set(self.corpus) - set(revised), key=lambda example: example.text)
        taught, revision, unrevised, noise, text = self._pools(
            self._examples,
            revised,
            random.Random(self.seed).sample(rest, min(LEVELLING_POSTS, len(rest))),
            negatives,
            # These are never taught as noise.
            [Example(text, Verdict.NOISE) for text in self.stream[: effort.pretraining]],
        )
        verdicts = replace(taught.each(1), rates=effort.rates())
        known = revision.up_to(effort.revised) + noise.up_to(effort.negatives)
        networks = [
            self._tune(kind, number, network, verdicts, known, text.posts)
            for kind, number, network in self._networks()
        ]
        provenance = {
            "preset": self.preset,
            "seed": self.seed,
            "from": active.card.name,
            "posts": {
                "verdicts": len(taught),
                "corpus": len(revision),
                "negatives": len(noise),
                "pre-training": len(text),
            },
            "missed": round(effort.missed, 3),
            "schedules": {kind.value: vars(effort.schedule(kind)) for kind, *_ in self._networks()},
        }
        tuned = Model(replace(active.card, provenance=provenance), tuple(networks))
        leads = taught.having(Verdict.LEAD).posts
        gated = [post for post in leads if not self.lexicon.incident_spans(post.text)]
        return lower_cutoffs(correct_bias(tuned, active, unrevised.posts), active, gated)

    def _pools(self, *groups: Sequence[Example]) -> list[Pool]:
        posts = iter(
            network_inputs(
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
        taught_leads = fmean(self._effort.is_lead)
        count, rng = POOL_EPOCHS * self._effort.revised, random.Random(self.seed)
        wanted = round(count * (0.75 - taught_leads / 2))
        return rng.sample(leads, min(wanted, len(leads))) + rng.sample(
            others, min(count - wanted, len(others))
        )

    def _tune(
        self,
        kind: Stage,
        number: int,
        network: Network,
        verdicts: LabelledInputs,
        known: LabelledInputs,
        text: Sequence[NetworkInput],
    ) -> Network:
        pupil = FineTuner(network)
        learn = partial(pupil.learn, seed=self.seed + number, listener=self.listener)
        if kind == Stage.ATTENTION and text:
            unlabelled = LabelledInputs(text, torch.zeros(len(text), ALL_OUTPUTS), [1] * len(text))
            stage = numbered(Stage.PRETRAINING, number)
            learn(None, Anchors.of(network, unlabelled), PRETRAINING, stage=stage)
        schedule = self._effort.schedule(kind)
        learn(verdicts, Anchors.of(network, known), schedule, stage=numbered(kind, number))
        return pupil.network

    def _from_scratch(self) -> Model:
        # These bring in gensim, which the default run has no use for.
        from classifier.training import embeddings
        from classifier.training.building import Build

        rng = random.Random(self.seed)
        cases = zip(self.sides.taught, self.sides.weights, strict=True)
        labelled = [case.example for case, weight in cases if rng.random() < weight]
        material = TrainingData(labelled, self._ordinary(self.stream), corpus=self.corpus)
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
