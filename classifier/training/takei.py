"""The second paper's models, trained with its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import torch

from classifier.labels import Example, Verdict, without_relays
from classifier.models.evidence import Evidence
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    FlagGroups,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors
from classifier.signals.hypothesis import Rule
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.training.checkpoints import Checkpoints
from classifier.training.gathering import gather
from classifier.training.lessons import Lessons, teach
from classifier.training.loop import Schedule
from classifier.training.progress import Listener, silent
from classifier.training.sampling import Sampling, mixed_negatives, random_negatives

SCHEDULE = Schedule(epochs=30)  # the paper gives no batch size or optimiser: the first paper's


@dataclass(frozen=True)
class Variant:
    sampling: Sampling = Sampling.MIXED
    flags: FlagGroups = PHRASE_FLAGS
    rule: Rule = Rule.PAPER
    # The paper had no labelled noise: only leads, and as many sampled negatives.
    leads_only: bool = False


_ALL_FLAGS = PHRASE_FLAGS + HYPOTHESIS_FLAG
VARIANTS = {
    "Random sample": Variant(Sampling.RANDOM, flags=()),
    "Mixed sample (MS)": Variant(flags=()),
    "MS + TV program names": Variant(flags=(("tv",),)),
    "MS + Virtual proper nouns": Variant(flags=(("virtual",),)),
    "MS + idiomatic phrases": Variant(flags=(("idiom",),)),
    "MS + Characteristic (1d)": Variant(flags=(("tv", "virtual", "idiom"),)),
    "MS + Characteristic (3d)": Variant(),
    "MS + Hypothesis Expression (HE)": Variant(flags=HYPOTHESIS_FLAG),
    "MS + All features (3d + HE)": Variant(flags=_ALL_FLAGS),
    # Beyond the paper's tables:
    "MS + HE, our rule": Variant(flags=HYPOTHESIS_FLAG, rule=Rule.SUPPOSITION),
    "MS + All features, our rule": Variant(flags=_ALL_FLAGS, rule=Rule.SUPPOSITION),
    "Random sample, leads only": Variant(Sampling.RANDOM, flags=(), leads_only=True),
    "Mixed sample, leads only": Variant(flags=(), leads_only=True),
}


class Trainer:
    """Trains any of the variants on one data set, working out each post's evidence once."""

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
        checkpoints.belong_to(vectors.fingerprint(), part="vectors")
        self.examples = without_relays(examples)
        self.background, self.negatives, self.vectors = background, negatives, vectors
        self.lexicon, self.parser = lexicon, parser
        self.checkpoints, self.listener = checkpoints, listener
        self._has_phrase = cache(lambda text: bool(lexicon.find_phrases(text)))
        self._evidence: dict[Rule, dict[str, Evidence]] = {rule: {} for rule in Rule}

    def evidence(self, texts: Sequence[str], rule: Rule) -> list[Evidence]:
        known = self._evidence[rule]
        new = [text for text in texts if text not in known]
        found = gather(new, self.lexicon, rule=rule, parser=self.parser, listener=self.listener)
        known.update(zip(new, found, strict=True))
        return [known[text] for text in texts]

    def train(self, name: str, variant: Variant, seed: int) -> UnrealityNetwork:
        torch.manual_seed(seed)
        network = UnrealityNetwork(UnrealityConfig(variant.flags), self.vectors)
        stage = f"Takei, seed {seed}: {name}"

        def train() -> None:
            examples = self._examples(variant, seed)
            lessons = Lessons.of(self.evidence([e.text for e in examples], variant.rule), examples)
            teach(network, lessons, SCHEDULE, seed=seed, stage=stage, listener=self.listener)

        return self.checkpoints.trained(stage, network, train)

    def _examples(self, variant: Variant, seed: int) -> list[Example]:
        examples, count = self.examples, self.negatives
        if variant.leads_only:
            examples = [example for example in examples if example.verdict == Verdict.LEAD]
            count = len(examples)
        if variant.sampling == Sampling.RANDOM:
            return examples + random_negatives(self.background, count, seed)
        return examples + mixed_negatives(self.background, count, seed, self._has_phrase)
