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
from classifier.judgement import Judgement
from classifier.labels import Absent, Example, Verdict, are_leads
from classifier.model import Model
from classifier.models.heads import ALL_OUTPUTS
from classifier.models.inputs import NetworkInput
from classifier.models.network import Network
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.training.checkpoints import Checkpoints
from classifier.training.dataset import Pool, TrainingData
from classifier.training.features import network_inputs
from classifier.training.progress import Listener, silent
from classifier.training.retraining.bias_correction import correct_bias
from classifier.training.retraining.budget import MOST_VERDICTS, POOL_EPOCHS, PRETRAINING, Budget
from classifier.training.retraining.cutoffs import lower_cutoffs
from classifier.training.retraining.fine_tuning import Anchors, FineTuner, holding_finer_heads
from classifier.training.retraining.negatives import plainly_ordinary
from classifier.training.retraining.split import Split
from classifier.training.retraining.stages import Stage, numbered
from classifier.training.sampling import mixed_negatives
from classifier.training.scoring import score_with_progress
from classifier.training.supervised import LabelledInputs

LATEST_VERDICTS = 200  # on which the active model's misses are counted
DENIAL_SHARE = 0.1  # added to the replayed posts
BIAS_CORRECTION_POSTS = 1_500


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
        return self._budget.plan((kind, number) for kind, number, _ in self._networks())

    @cached_property
    def _examples(self) -> list[Example]:
        return [case.example for case in self.sides.taught]

    @cached_property
    def _budget(self) -> Budget:
        is_lead = are_leads(self._examples)
        latest = sorted(self.sides.taught, key=lambda case: case.id)[-LATEST_VERDICTS:]
        judgements = self.active.score([case.example.text for case in latest], self.lexicon)
        missed = fmean(
            self._is_missed(case.example, judgement)
            for case, judgement in zip(latest, judgements, strict=True)
        )
        return Budget(self.sides.weights, is_lead, missed, len(self.stream))

    def _is_missed(self, example: Example, judgement: Judgement) -> bool:
        """A lead that the active model does not flag, or gives another grade or harm."""
        corrected = bool(self.active.card.heads) and (
            example.importance not in (None, judgement.importance)
            or example.harm not in (None, judgement.harm or Absent.NONE)
        )
        return example.verdict == Verdict.LEAD and (corrected or not judgement.lead)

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
        budget, active = self._budget, self.active.model
        negatives = mixed_negatives(
            self._ordinary(self.stream[: budget.sifted]),
            POOL_EPOCHS * budget.negatives,
            self.seed,
            lambda text: bool(self.lexicon.find_phrases(text)),
        )
        replayed = self._replayed()
        rest = sorted(set(self.corpus) - set(replayed), key=lambda example: example.text)
        taught, replay, unused, noise, text = self._pools(
            self._examples,
            replayed,
            random.Random(self.seed).sample(rest, min(BIAS_CORRECTION_POSTS, len(rest))),
            negatives,
            # These are never taught as noise.
            [Example(text, Verdict.NOISE) for text in self.stream[: budget.pretraining]],
        )
        verdicts = replace(taught.repeated(1), rates=budget.rates())
        known = replay.sampled(budget.replayed) + noise.sampled(budget.negatives)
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
                "corpus": len(replay),
                "negatives": len(noise),
                "pre-training": len(text),
            },
            "missed": round(budget.missed, 3),
            "schedules": {kind.value: vars(budget.schedule(kind)) for kind, *_ in self._networks()},
        }
        tuned = Model(replace(active.card, provenance=provenance), tuple(networks))
        leads = taught.having(Verdict.LEAD).posts
        gated = [post for post in leads if not self.lexicon.incident_spans(post.text)]
        return lower_cutoffs(correct_bias(tuned, active, unused.posts), active, gated)

    def _pools(self, *groups: Sequence[Example]) -> list[Pool]:
        posts = iter(
            network_inputs(
                [example.text for group in groups for example in group],
                self.lexicon,
                marks_titles=self.active.card.marks_titles,
                rule=self.active.rule,
                parser=self.active.parser,
                stage=Stage.READING,
                listener=self.listener,
            )
        )
        return [Pool(group, [next(posts) for _ in group]) for group in groups]

    def _replayed(self) -> list[Example]:
        """Weighted towards leads as the verdicts are towards noise, so that neither side wins."""
        leads = [example for example in self.corpus if example.verdict == Verdict.LEAD]
        others = [example for example in self.corpus if example.verdict != Verdict.LEAD]
        taught_leads = fmean(self._budget.is_lead)
        count, rng = POOL_EPOCHS * self._budget.replayed, random.Random(self.seed)
        wanted = round(count * (0.75 - taught_leads / 2))
        sample = rng.sample(leads, min(wanted, len(leads)))
        sample += rng.sample(others, min(count - wanted, len(others)))
        denials = [example for example in others if example.denies]  # too rare to leave to chance
        return sample + rng.sample(denials, min(round(DENIAL_SHARE * count), len(denials)))

    def _tune(
        self,
        kind: Stage,
        number: int,
        network: Network,
        verdicts: LabelledInputs,
        known: LabelledInputs,
        text: Sequence[NetworkInput],
    ) -> Network:
        tuner = FineTuner(network)
        learn = partial(tuner.learn, seed=self.seed + number, listener=self.listener)
        if kind == Stage.ATTENTION and text:
            unlabelled = LabelledInputs(text, torch.zeros(len(text), ALL_OUTPUTS), [1] * len(text))
            stage = numbered(Stage.PRETRAINING, number)
            learn(None, Anchors.of(network, unlabelled), PRETRAINING, stage=stage)
        schedule = self._budget.schedule(kind)
        verdicts = holding_finer_heads(network, verdicts)
        learn(verdicts, Anchors.of(network, known), schedule, stage=numbered(kind, number))
        return tuner.network

    def _from_scratch(self) -> Model:
        # These bring in gensim, which the default run has no use for.
        from classifier.training import embeddings
        from classifier.training.building import Build

        rng = random.Random(self.seed)
        cases = zip(self.sides.taught, self.sides.weights, strict=True)
        labelled = [case.example for case, weight in cases if rng.random() < weight]
        data = TrainingData(labelled, self._ordinary(self.stream), corpus=self.corpus)
        texts = [*self.stream, *(example.text for example in data.examples)]
        with TemporaryDirectory() as scratch:
            return Build(
                name="",
                data=data,
                vectors=lambda: embeddings.from_texts(lambda: texts, seed=self.seed),
                lexicon=self.lexicon,
                checkpoints=Checkpoints(Path(scratch)),
                preset=self.preset,
                seed=self.seed,
                parser=self.active.parser,
                listener=self.listener,
            ).run()
