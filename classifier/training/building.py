"""A new model from labelled posts, by the name of a preset."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from classifier import presets
from classifier.card import ModelCard, ModelError
from classifier.labels import Verdict
from classifier.model import Model
from classifier.models.network import Network
from classifier.models.unreality import UnrealityNetwork
from classifier.models.vectors import WordVectors
from classifier.signals.hypothesis import HypothesisRule
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.training import miyazaki, takei
from classifier.training.checkpoints import Checkpoints
from classifier.training.dataset import TrainingData
from classifier.training.progress import Listener, silent
from classifier.training.recipe import Recipe
from classifier.training.sampling import random_negatives

FEWEST_OF_EACH = 4  # one for each fold
PAPER_NEGATIVES = 10_000


@dataclass(frozen=True)
class Build:
    name: str
    data: TrainingData
    vectors: Callable[[], WordVectors]  # called only if the preset reads words
    lexicon: Lexicon
    checkpoints: Checkpoints
    preset: str = presets.DEFAULT
    seed: int = 0
    parser: str = DEFAULT_PARSER
    listener: Listener = silent

    def run(self) -> Model:
        self._require_both_classes()
        if self.preset == presets.DEFAULT:
            return Recipe(
                self.data,
                self.vectors(),
                self.lexicon,
                self.checkpoints,
                seed=self.seed,
                parser=self.parser,
                listener=self.listener,
            ).build(self.name)
        self.checkpoints.require_inputs(self.data, self.seed)
        network = self._miyazaki() if self.preset in presets.MIYAZAKI else self._takei()
        provenance = {"preset": self.preset, "seed": self.seed, "posts": self.data.counts()}
        card = ModelCard(self.name, provenance=provenance)
        if isinstance(network, UnrealityNetwork) and network.reads_hypothesis:
            card = replace(card, hypothesis_rule=HypothesisRule.PAPER)
        return Model.of(card, [network])

    def _miyazaki(self) -> Network:
        negatives = random_negatives(self.data.background, PAPER_NEGATIVES, self.seed)
        examples = [*self.data.examples, *negatives]
        trainer = miyazaki.MiyazakiTrainer(
            examples, self.checkpoints, seed=self.seed, listener=self.listener
        )
        return trainer.train(miyazaki.VARIANTS[presets.MIYAZAKI[self.preset]])

    def _takei(self) -> Network:
        trainer = takei.TakeiTrainer(
            self.data.examples,
            self.data.background,
            self.vectors(),
            self.lexicon,
            self.checkpoints,
            negatives=PAPER_NEGATIVES,
            parser=self.parser,
            listener=self.listener,
        )
        row = presets.TAKEI[self.preset]
        return trainer.train(row, takei.VARIANTS[row], self.seed)

    def _require_both_classes(self) -> None:
        verdicts = [example.verdict for example in self.data.labelled]
        leads, noise = verdicts.count(Verdict.LEAD), verdicts.count(Verdict.NOISE)
        if leads < FEWEST_OF_EACH:
            raise ModelError(f"training needs at least {FEWEST_OF_EACH} leads, and has {leads}")
        if noise + len(self.data.background) < FEWEST_OF_EACH:
            raise ModelError(f"training needs at least {FEWEST_OF_EACH} noise or background posts")
