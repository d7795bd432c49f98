"""Hinomi's own model: the gate and both papers' networks, as one calibrated score.

Each network first learns the written corpus, against real background posts. It then learns the
hard cases, the grave ones and the evenings, with the background posts that still fool it, and is
fine-tuned on the real labelled posts. Only that last stage is repeated for cross-validation.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch

from classifier.card import ModelCard
from classifier.labels import Example, Verdict
from classifier.model import Model
from classifier.models.attention import AttentionConfig, AttentionNetwork, character_table
from classifier.models.gate import Gate, GateConfig
from classifier.models.heads import ALL_OUTPUTS
from classifier.models.inputs import TITLE_MARK, WINDOW, NetworkInput
from classifier.models.logits import lead_log_odds
from classifier.models.network import Network
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.text.normalise import readable
from classifier.training.checkpoints import Checkpoints
from classifier.training.cross_validation import Fold, FoldOutputs, calibrated_card
from classifier.training.dataset import Pool, TrainingData
from classifier.training.features import network_inputs
from classifier.training.loop import TrainingSchedule
from classifier.training.pretraining import copy_encoder, pretrain
from classifier.training.progress import Listener, silent
from classifier.training.supervised import LabelledInputs, train_network

FOLDS = 3
BACKGROUND_SHARES = 5  # one share is kept from training, to count false alarms on
# Of the grave cases and the evenings, one share waits for the last stage, to be calibrated on.
WRITTEN_SHARES = 8
CONFUSING_SHARE = 0.03  # of the background
FEWEST_STEPS = 60  # a small file gets more epochs
MANY_TEXTS = 5_000  # from which a rare character is left out of the table

Networks = dict[str, Network]  # by name; the gate is first


def _annealed(epochs: int, batch: int, rate: float, decay: float = 0) -> TrainingSchedule:
    return TrainingSchedule(epochs, batch, rate, decay, anneal=True)


def _for_gate(epochs: int, batch: int, rate: float) -> TrainingSchedule:
    """With the usual epsilon it memorises each post by its rare n-grams."""
    return replace(_annealed(epochs, batch, rate), epsilon=3e-3)


def _for_lstm(epochs: int, batch: int, rate: float, decay: float = 0.1) -> TrainingSchedule:
    return replace(_annealed(epochs, batch, rate, decay), clip=1, mixed_precision=True)


@dataclass(frozen=True)
class Schedules:
    """How one kind of network is trained in each stage."""

    corpus: TrainingSchedule
    hard_cases: TrainingSchedule
    fine_tuning: TrainingSchedule
    replay: float  # posts of the earlier stages that come up in fine-tuning, per labelled post


PRETRAINING = _for_lstm(3, 48, 5e-3, decay=0.05)
PRETRAINING_CHARACTERS = 25_000_000  # a large background gets fewer epochs, to read about so many
SCHEDULES: dict[type[Network], Schedules] = {
    Gate: Schedules(
        corpus=_for_gate(3, 1024, 0.2),
        hard_cases=_for_gate(4, 1024, 0.2),
        fine_tuning=_for_gate(5, 512, 0.12),
        replay=2,
    ),
    UnrealityNetwork: Schedules(
        corpus=_annealed(4, 256, 3e-3, decay=0.1),
        hard_cases=_annealed(5, 256, 2e-3, decay=0.1),
        fine_tuning=_annealed(4, 256, 1e-3, decay=0.1),
        replay=3,
    ),
    AttentionNetwork: Schedules(
        corpus=_for_lstm(3, 64, 5e-3),
        hard_cases=_for_lstm(5, 96, 4e-3),
        fine_tuning=_for_lstm(3, 64, 2e-3),
        replay=1.2,
    ),
}


def pretrained_network(
    texts: Iterable[str], checkpoints: Checkpoints, seed: int, listener: Listener
) -> AttentionNetwork:
    distinct = sorted({readable(text).text[:WINDOW] for text in texts} - {""})
    checkpoints.require_inputs(distinct, seed, part="pre-training inputs")
    torch.manual_seed(seed)
    characters = character_table(distinct, 3 if len(distinct) >= MANY_TEXTS else 1)
    network = AttentionNetwork(AttentionConfig(characters, embedding=96))
    posts = [NetworkInput(text) for text in distinct]
    epochs = round(PRETRAINING_CHARACTERS / max(sum(map(len, distinct)), 1))
    schedule = replace(PRETRAINING, epochs=min(max(epochs, 1), PRETRAINING.epochs))
    return checkpoints.trained(
        "pre-training",
        network,
        lambda: pretrain(network, posts, schedule, seed=seed, listener=listener),
    )


class Recipe:
    def __init__(
        self,
        data: TrainingData,
        vectors: WordVectors,
        lexicon: Lexicon,
        checkpoints: Checkpoints,
        *,
        seed: int = 0,
        parser: str = DEFAULT_PARSER,
        listener: Listener = silent,
    ) -> None:
        self.data, self.vectors, self.lexicon = data, vectors, lexicon
        self.checkpoints, self.seed, self.listener = checkpoints, seed, listener

        def pool(name: str, examples: Sequence[Example]) -> Pool:
            posts = network_inputs(
                [example.text for example in examples],
                lexicon,
                marks_titles=bool(data.corpus),
                parser=parser,
                stage=f"reading the {name} posts",
                listener=listener,
            )
            return Pool(examples, posts)

        self.labelled = pool("labelled", data.labelled)
        self.corpus = pool("written", data.corpus)
        self.hard_cases = pool("hard", data.hard_cases)
        self.reminders = pool("reminder", data.reminders)
        self.sentences = pool("inserted", data.sentences)
        self.held_out = pool("held-out", data.held_out)
        unseen_grave, self.grave = pool("grave", data.grave_cases).split(0, WRITTEN_SHARES)
        unseen_evenings, self.evenings = pool("evening", data.evenings).split(0, WRITTEN_SHARES)
        self.unseen_written = unseen_grave + unseen_evenings
        ordinary = [Example(text, Verdict.NOISE, denies=False) for text in data.background]
        self.unseen, self.background = pool("background", ordinary).split(0, BACKGROUND_SHARES)
        self.unseen_mined, self.mined = pool("mined", data.mined).split(0, BACKGROUND_SHARES)

    def build(self, name: str) -> Model:
        networks, replay = self._after_corpus()
        reminders = Pool([], []).repeated(1)
        if self.corpus:
            replay = self._learn_hard_cases(networks)
            reminders = self._reminders(networks)
        self.checkpoints.require_inputs(self.data, part="fine-tuning inputs")
        folds = [self._fold(fold, networks, replay, reminders) for fold in range(FOLDS)]
        everything = self.labelled + self.unseen_mined + self.unseen_written
        final = self._fine_tuned(networks, everything, replay, reminders, "final")
        provenance = {"preset": "hinomi", "seed": self.seed, "posts": self.data.counts()}
        card = ModelCard(name, marks_titles=bool(self.corpus), provenance=provenance)
        model = Model.of(card, final)
        card = calibrated_card(model.card, folds, self.lexicon, ordinary_count=BACKGROUND_SHARES)
        return replace(model, card=card)

    def _fold(
        self, fold: int, start: Networks, replay: LabelledInputs, reminders: LabelledInputs
    ) -> Fold:
        tested, trained_on = self.labelled.split(fold, FOLDS)
        purpose = f"fold {fold + 1} of {FOLDS}"
        networks = self._fine_tuned(start, trained_on, replay, reminders, purpose)
        ordinary, written = self.unseen + self.unseen_mined, self.held_out + self.unseen_written
        return Fold(
            labelled=FoldOutputs.of(networks, tested),
            ordinary=FoldOutputs.of(networks, ordinary.split(fold, FOLDS)[0]),
            written=FoldOutputs.of(networks, written.split(fold, FOLDS)[0]),
        )

    def _new_networks(self) -> Networks:
        torch.manual_seed(self.seed)
        gate = Gate(GateConfig(rank=20, dropout=0.3))
        unreality = UnrealityNetwork(
            UnrealityConfig(PHRASE_FLAGS + HYPOTHESIS_FLAG, outputs=ALL_OUTPUTS, dropout=0.3),
            self.vectors,
        )
        real = [*self.data.background, *(e.text for e in (*self.data.labelled, *self.data.mined))]
        pretrained = pretrained_network(real, self.checkpoints, self.seed, self.listener)
        known = pretrained.config.characters
        written = TITLE_MARK + character_table(post.text for post in self.corpus.posts)
        config = replace(
            pretrained.config,
            characters="".join(dict.fromkeys(known + written)),
            outputs=ALL_OUTPUTS,
            dropout=0.25,
            word_vectors=True,
            max_pooling=True,
        )
        torch.manual_seed(self.seed + 1)
        attention = AttentionNetwork(config, self.vectors)
        copy_encoder(attention, pretrained)
        return {"gate": gate, "unreality network": unreality, "attention network": attention}

    def _after_corpus(self) -> tuple[Networks, LabelledInputs]:
        """New networks that have learnt the corpus, if there is one, and the mix that they saw."""
        networks, size = self._new_networks(), len(self.corpus)
        self.checkpoints.require_inputs(
            self.data.corpus, self.data.mined, self.vectors.fingerprint(), part="corpus inputs"
        )
        mix = (
            self.corpus.augmented(1.2, self.background, self.seed)
            + self.corpus.titled(0.1 * size, self.seed)
            + self.mined.having(Verdict.LEAD, Verdict.RELAY).repeated(2)
            + self.mined.having(Verdict.NOISE).repeated(0.5)
            + self.background.sampled(0.4 * size or 3.5 * len(self.labelled))
        )
        for name, network in networks.items() if self.corpus else ():
            self._train(f"{name}: corpus", network, mix, SCHEDULES[type(network)].corpus)
        return networks, mix

    def _confusing(self, networks: Networks, stage: str) -> Pool:
        """The background posts that look most like leads after that stage."""

        def likeliest() -> list[int]:
            quick = list(networks.values())[:2]  # the LSTM would take as long as a stage
            log_odds = lead_log_odds(FoldOutputs.of(quick, self.background).logits).sum(0)
            return log_odds.topk(int(CONFUSING_SHARE * len(log_odds))).indices.tolist()

        return self.background.pick(self.checkpoints.computed(f"{stage}: confusing", likeliest))

    def _learn_hard_cases(self, networks: Networks) -> LabelledInputs:
        confusing = self._confusing(networks, "corpus")
        self.checkpoints.require_inputs(
            self.data.hard_cases,
            self.data.grave_cases,
            self.data.sentences,
            self.data.evenings,
            part="hard case inputs",
        )
        written, size = self.corpus + self.hard_cases + self.grave, len(self.corpus)
        seed = self.seed + 1
        mix = (
            self.corpus.augmented(0.6, self.background, seed)
            + self.hard_cases.augmented(1.1, self.background, seed)
            + self.grave.augmented(2.2, self.background, seed)
            + self.evenings.augmented(1.6, self.background, seed)
            + written.where(lambda example: example.denies).repeated(1)
            + written.gapped(0.15, seed)
            + written.titled(0.2 * size, seed)
            + written.conditional(0.04 * size, seed)
            + written.extended(0.08 * size, self.sentences, seed)
            + self.mined.having(Verdict.LEAD, Verdict.RELAY).augmented(3, self.background, seed)
            + self.mined.having(Verdict.NOISE).repeated(0.7)
            + confusing.repeated(1)
            + confusing.gapped(0.3, seed)
            + self.background.sampled(0.7 * size)
        )
        for name, network in networks.items():
            self._train(f"{name}: hard cases", network, mix, SCHEDULES[type(network)].hard_cases)
        return mix

    def _reminders(self, networks: Networks) -> LabelledInputs:
        """What fine-tuning on real posts would otherwise undo."""
        written, size = self.corpus + self.hard_cases + self.grave, len(self.labelled)
        return (
            self.mined.having(Verdict.LEAD, Verdict.RELAY).repeated(0.5)
            + self.reminders.augmented(2.5, self.background, self.seed)
            + self.evenings.augmented(0.5, self.background, self.seed)
            + written.titled(0.15 * size, self.seed)
            + written.conditional(0.1 * size, self.seed)
            + self._confusing(networks, "hard cases").repeated(0.5)
        )

    def _fine_tuned(
        self,
        start: Networks,
        labelled: Pool,
        replay: LabelledInputs,
        reminders: LabelledInputs,
        purpose: str,
    ) -> list[Network]:
        networks = copy.deepcopy(start, {id(self.vectors): self.vectors})
        own = labelled.repeated(1)
        if self.corpus:
            own = labelled.repeated(0.6) + labelled.augmented(0.6, self.background, self.seed)
            own += labelled.gapped(0.2, self.seed)
            own += labelled.extended(0.25 * len(labelled), self.sentences, self.seed)
        for name, network in networks.items():
            schedules = SCHEDULES[type(network)]
            mix = own + reminders + replay.thinned_to(schedules.replay * len(labelled))
            schedule = schedules.fine_tuning if self.corpus else schedules.corpus
            self._train(f"{name}: {purpose}", network, mix, schedule)
        return list(networks.values())

    def _train(
        self, stage: str, network: Network, mix: LabelledInputs, schedule: TrainingSchedule
    ) -> None:
        steps = math.ceil(sum(mix.rates) / schedule.batch)
        schedule = replace(schedule, epochs=max(schedule.epochs, math.ceil(FEWEST_STEPS / steps)))
        self.checkpoints.trained(
            stage,
            network,
            lambda: train_network(
                network, mix, schedule, seed=self.seed, stage=stage, listener=self.listener
            ),
        )
