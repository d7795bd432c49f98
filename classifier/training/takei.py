"""The second paper's models, trained with its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import torch

from classifier.labels import Example, Verdict, without_relays
from classifier.models.inputs import NetworkInput
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    FlagGroups,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors
from classifier.signals.hypothesis import HypothesisRule
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.training.checkpoints import Checkpoints
from classifier.training.features import network_inputs
from classifier.training.loop import TrainingSchedule
from classifier.training.progress import Listener, silent
from classifier.training.sampling import Sampling, mixed_negatives, random_negatives
from classifier.training.supervised import LabelledInputs, train_network

# The paper gives no batch size or optimiser, so they are the first paper's.
SCHEDULE = TrainingSchedule(epochs=30)


@dataclass(frozen=True)
class TakeiVariant:
    sampling: Sampling = Sampling.MIXED
    flags: FlagGroups = PHRASE_FLAGS
    rule: HypothesisRule = HypothesisRule.PAPER
    # The paper had no labelled noise: only leads, and as many sampled negatives.
    leads_only: bool = False


_ALL_FLAGS = PHRASE_FLAGS + HYPOTHESIS_FLAG
VARIANTS = {
    "Random sample": TakeiVariant(Sampling.RANDOM, flags=()),
    "Mixed sample (MS)": TakeiVariant(flags=()),
    "MS + TV program names": TakeiVariant(flags=(("tv",),)),
    "MS + Virtual proper nouns": TakeiVariant(flags=(("virtual",),)),
    "MS + idiomatic phrases": TakeiVariant(flags=(("idiom",),)),
    "MS + Characteristic (1d)": TakeiVariant(flags=(("tv", "virtual", "idiom"),)),
    "MS + Characteristic (3d)": TakeiVariant(),
    "MS + Hypothesis Expression (HE)": TakeiVariant(flags=HYPOTHESIS_FLAG),
    "MS + All features (3d + HE)": TakeiVariant(flags=_ALL_FLAGS),
    # Beyond the paper's tables:
    "MS + HE, our rule": TakeiVariant(flags=HYPOTHESIS_FLAG, rule=HypothesisRule.SUPPOSITION),
    "MS + All features, our rule": TakeiVariant(flags=_ALL_FLAGS, rule=HypothesisRule.SUPPOSITION),
    "Random sample, leads only": TakeiVariant(Sampling.RANDOM, flags=(), leads_only=True),
    "Mixed sample, leads only": TakeiVariant(flags=(), leads_only=True),
}


class TakeiTrainer:
    """Trains any of the variants on one data set, working out each post's inputs once."""

    def __init__(
        self,
        examples: Sequence[Example],
        background: Sequence[str],
        vectors: WordVectors,
        lexicon: Lexicon,
        checkpoints: Checkpoints,
        *,
        negatives: int,
        parser: str = DEFAULT_PARSER,
        listener: Listener = silent,
    ) -> None:
        checkpoints.require_inputs(vectors.fingerprint(), part="vectors")
        self.examples = without_relays(examples)
        self.background, self.negatives, self.vectors = background, negatives, vectors
        self.lexicon, self.parser = lexicon, parser
        self.checkpoints, self.listener = checkpoints, listener
        self._has_phrase = cache(lambda text: bool(lexicon.find_phrases(text)))
        self._inputs: dict[HypothesisRule, dict[str, NetworkInput]] = {
            rule: {} for rule in HypothesisRule
        }

    def inputs(self, texts: Sequence[str], rule: HypothesisRule) -> list[NetworkInput]:
        known = self._inputs[rule]
        new = [text for text in texts if text not in known]
        found = network_inputs(
            new, self.lexicon, rule=rule, parser=self.parser, listener=self.listener
        )
        known.update(zip(new, found, strict=True))
        return [known[text] for text in texts]

    def train(self, name: str, variant: TakeiVariant, seed: int) -> UnrealityNetwork:
        torch.manual_seed(seed)
        network = UnrealityNetwork(UnrealityConfig(variant.flags), self.vectors)
        stage = f"Takei, seed {seed}: {name}"

        def train() -> None:
            examples = self._examples(variant, seed)
            data = LabelledInputs.of(
                self.inputs([e.text for e in examples], variant.rule), examples
            )
            train_network(network, data, SCHEDULE, seed=seed, stage=stage, listener=self.listener)

        return self.checkpoints.trained(stage, network, train)

    def _examples(self, variant: TakeiVariant, seed: int) -> list[Example]:
        examples, count = self.examples, self.negatives
        if variant.leads_only:
            examples = [example for example in examples if example.verdict == Verdict.LEAD]
            count = len(examples)
        if variant.sampling == Sampling.RANDOM:
            return examples + random_negatives(self.background, count, seed)
        return examples + mixed_negatives(self.background, count, seed, self._has_phrase)
