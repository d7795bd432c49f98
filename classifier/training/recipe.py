"""Hinomi's own model: the gate and both papers' networks, as one calibrated score.

Each network first learns the written corpus, against real background posts. It is then drilled on
the hard cases and on the background posts that still fool it, and finished on the real labelled
posts. Only that short last stage is repeated for cross-validation.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from classifier.card import ModelCard
from classifier.labels import Example, Verdict
from classifier.model import Model
from classifier.models.attention import AttentionConfig, AttentionNetwork, character_table
from classifier.models.gate import Gate, GateConfig
from classifier.models.network import ALL_OUTPUTS, Network
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.training.checkpoints import Checkpoints
from classifier.training.cross_validation import Fold, FoldScores, fit_settings
from classifier.training.dataset import Pool, TrainingData
from classifier.training.features import network_inputs
from classifier.training.loop import TrainingSchedule
from classifier.training.pretraining import adopt_reading, pretrain
from classifier.training.progress import Listener, silent
from classifier.training.supervised import LabelledInputs, train_network

FOLDS = 4
BACKGROUND_SHARES = 5  # one share is kept from training, to count false alarms on
CONFUSING_SHARE = 0.05  # of the background
FEWEST_STEPS = 60  # a small file gets more epochs
PRETRAINING = TrainingSchedule(
    3, batch=64, learning_rate=4e-3, weight_decay=0.05, anneal=True, clip=1
)

Networks = dict[str, Network]  # by name; the gate is first


@dataclass(frozen=True)
class Course:
    """How one kind of network is trained."""

    first: TrainingSchedule
    drill: TrainingSchedule
    finish: TrainingSchedule
    revision: float  # earlier posts that come up again, per labelled post


COURSES: dict[type[Network], Course] = {
    Gate: Course(
        first=TrainingSchedule(5, batch=512, learning_rate=0.02, anneal=True),
        drill=TrainingSchedule(3, batch=512, learning_rate=0.01, anneal=True),
        finish=TrainingSchedule(4, batch=128, learning_rate=0.01, anneal=True),
        revision=4,
    ),
    UnrealityNetwork: Course(
        first=TrainingSchedule(12, batch=256, learning_rate=3e-3, weight_decay=0.1, anneal=True),
        drill=TrainingSchedule(8, batch=256, learning_rate=2e-3, weight_decay=0.1, anneal=True),
        finish=TrainingSchedule(4, batch=128, learning_rate=1e-3, weight_decay=0.1, anneal=True),
        revision=4,
    ),
    AttentionNetwork: Course(
        first=TrainingSchedule(
            6, batch=64, learning_rate=5e-3, weight_decay=0.1, anneal=True, clip=1
        ),
        drill=TrainingSchedule(
            5, batch=96, learning_rate=4e-3, weight_decay=0.1, anneal=True, clip=1
        ),
        finish=TrainingSchedule(
            2, batch=32, learning_rate=1e-3, weight_decay=0.1, anneal=True, clip=1
        ),
        revision=2,
    ),
}


class Recipe:
    def __init__(
        self,
        material: TrainingData,
        vectors: WordVectors,
        lexicon: Lexicon,
        checkpoints: Checkpoints,
        *,
        seed: int = 0,
        parser: str = DEFAULT_PARSER,
        listener: Listener = silent,
    ) -> None:
        checkpoints.belong_to(material, vectors.fingerprint(), seed)
        self.material, self.vectors, self.lexicon = material, vectors, lexicon
        self.checkpoints, self.seed, self.listener = checkpoints, seed, listener

        def pool(name: str, examples: Sequence[Example]) -> Pool:
            texts, stage = [example.text for example in examples], f"reading the {name} posts"
            return Pool(
                examples,
                network_inputs(texts, lexicon, parser=parser, stage=stage, listener=listener),
            )

        self.labelled = pool("labelled", material.labelled)
        self.corpus = pool("written", material.corpus)
        self.hard_cases = pool("hard", material.hard_cases)
        self.reminders = pool("reminding", material.reminders)
        self.held_out = pool("held-out", material.held_out)
        background = pool("background", [Example(t, Verdict.NOISE) for t in material.background])
        unseen, self.background = background.split(0, BACKGROUND_SHARES)
        self.unseen_mined, self.mined = pool("mined", material.mined).split(0, BACKGROUND_SHARES)
        self.unseen = (unseen + self.unseen_mined).having(Verdict.LEAD, Verdict.NOISE)

    def build(self, name: str) -> Model:
        schooled, revision = self._schooled()
        trials = [self._trial(fold, schooled, revision) for fold in range(FOLDS)]
        settled = fit_settings(trials, self.lexicon, ordinary_count=BACKGROUND_SHARES)
        everything = self.labelled + self.unseen_mined.having(Verdict.LEAD, Verdict.RELAY)
        networks = self._finished(schooled, everything, revision, "final")
        provenance = {
            "preset": "hinomi",
            "seed": self.seed,
            "posts": self.material.counts(),
            "cross_validation": settled.figures,
        }
        card = ModelCard(
            name,
            bias=settled.calibration.bias,
            threshold=settled.threshold,
            gate_cutoff=settled.gate_cutoff,
            word_cutoff=settled.word_cutoff,
            lead_share=settled.lead_share,
            provenance=provenance,
        )
        return Model.of(card, networks, settled.calibration.weights.tolist())

    def _trial(self, fold: int, schooled: Networks, revision: LabelledInputs) -> Fold:
        tested, taught = self.labelled.split(fold, FOLDS)
        networks = self._finished(schooled, taught, revision, f"fold {fold + 1} of {FOLDS}")
        return Fold(
            labelled=FoldScores.by(networks, tested.having(Verdict.LEAD, Verdict.NOISE)),
            ordinary=FoldScores.by(networks, self.unseen.split(fold, FOLDS)[0]),
            written=FoldScores.by(networks, self.held_out.split(fold, FOLDS)[0]),
        )

    def _schooled(self) -> tuple[Networks, LabelledInputs]:
        """The networks before they see a labelled post, and what they should revise meanwhile."""
        networks, lessons = self._untaught(), self._first_lessons()
        if self.corpus:
            for number, (name, network) in enumerate(networks.items()):
                self._teach(
                    f"{name}: corpus", network, lessons, COURSES[type(network)].first, number
                )
            lessons = self._drills(networks)
            for name, network in networks.items():
                self._teach(f"{name}: drills", network, lessons, COURSES[type(network)].drill)
        return networks, lessons

    def _untaught(self) -> Networks:
        torch.manual_seed(self.seed)
        gate = Gate(GateConfig(dropout=0.3))
        unreality = UnrealityNetwork(
            UnrealityConfig(PHRASE_FLAGS + HYPOTHESIS_FLAG, outputs=ALL_OUTPUTS, dropout=0.3),
            self.vectors,
        )
        pretrained = self._pretrained()
        config = replace(pretrained.config, outputs=ALL_OUTPUTS, dropout=0.25, word_vectors=True)
        torch.manual_seed(self.seed + 1)
        attention = AttentionNetwork(config, self.vectors)
        adopt_reading(attention, pretrained)
        return {"gate": gate, "unreality network": unreality, "attention network": attention}

    def _pretrained(self) -> AttentionNetwork:
        posts = [
            *self.background.posts,
            *self.mined.posts,
            *self.corpus.posts,
            *self.labelled.posts,
        ]
        torch.manual_seed(self.seed)
        characters = character_table((post.text for post in posts), 3 if self.background else 1)
        network = AttentionNetwork(AttentionConfig(characters, embedding=96))
        return self.checkpoints.trained(
            "pre-training",
            network,
            lambda: pretrain(network, posts, PRETRAINING, seed=self.seed, listener=self.listener),
        )

    def _first_lessons(self) -> LabelledInputs:
        size = max(len(self.corpus), 10 * len(self.labelled))
        return (
            self.corpus.dressed(1.2, self.background, self.seed)
            + self.mined.having(Verdict.LEAD, Verdict.RELAY).each(3)
            + self.mined.having(Verdict.NOISE).each(0.6)
            + self.background.up_to(0.35 * size)
        )

    def _drills(self, networks: Networks) -> LabelledInputs:
        def likeliest() -> list[int]:
            log_odds = FoldScores.by(list(networks.values()), self.background).log_odds.sum(0)
            return (-log_odds).argsort()[: int(CONFUSING_SHARE * len(log_odds))].tolist()

        confusing = self.background.pick(self.checkpoints.computed("confusing posts", likeliest))
        return (
            self.corpus.dressed(0.7, self.background, self.seed + 100)
            + self.hard_cases.dressed(1.2, self.background, self.seed)
            + (self.corpus + self.hard_cases).gapped(0.3, self.seed)
            + self.mined.having(Verdict.LEAD, Verdict.RELAY).dressed(4, self.background, self.seed)
            + self.mined.having(Verdict.NOISE).each(0.8)
            + confusing.each(1)
            + confusing.gapped(0.5, self.seed)
            + self.background.up_to(0.7 * len(self.corpus))
        )

    def _finished(
        self, schooled: Networks, labelled: Pool, revision: LabelledInputs, purpose: str
    ) -> list[Network]:
        networks = copy.deepcopy(schooled, {id(self.vectors): self.vectors})
        own = labelled.each(1)
        if self.corpus:
            own = labelled.each(0.5) + labelled.dressed(1, self.background, self.seed)
            own += labelled.gapped(0.4, self.seed)
            own += self.reminders.dressed(1.5, self.background, self.seed)
        for name, network in networks.items():
            course = COURSES[type(network)]
            lessons = own + revision.thinned_to(course.revision * len(labelled))
            schedule = course.finish if self.corpus else course.first
            self._teach(f"{name}: {purpose}", network, lessons, schedule)
        return list(networks.values())

    def _teach(
        self,
        stage: str,
        network: Network,
        lessons: LabelledInputs,
        schedule: TrainingSchedule,
        number: int = 0,
    ) -> None:
        steps = math.ceil(sum(lessons.rates) / schedule.batch)
        schedule = replace(schedule, epochs=max(schedule.epochs, math.ceil(FEWEST_STEPS / steps)))
        seed = self.seed + number
        self.checkpoints.trained(
            stage,
            network,
            lambda: train_network(
                network, lessons, schedule, seed=seed, stage=stage, listener=self.listener
            ),
        )
