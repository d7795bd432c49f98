"""Training and measuring the rows. Every network and figure is kept as soon as it is finished."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache

from classifier.labels import Example, Verdict, are_leads, without_relays
from classifier.models.inputs import NetworkInput
from classifier.models.logits import lead_log_odds
from classifier.models.network import Network
from classifier.models.vectors import WordVectors
from classifier.signals.lexicon import starter_lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.text.query import QueryMatcher, parse, starter_queries
from classifier.training import miyazaki, takei
from classifier.training.ablation.tables import ResultTable
from classifier.training.checkpoints import Checkpoints
from classifier.training.metrics import Metrics, measure
from classifier.training.progress import Listener, silent
from classifier.training.sampling import random_negatives

THRESHOLD = 0.5  # both papers take the likelier of two classes


@dataclass(frozen=True)
class Experiment:
    train: Sequence[Example]
    test: Sequence[Example]
    checkpoints: Checkpoints
    background: Sequence[str] = ()  # unlabelled posts, to draw training negatives from
    stream: Sequence[str] = ()  # other unlabelled posts, added to the test set as negatives
    negatives: int = 10_000
    seeds: int = 3
    parser: str = DEFAULT_PARSER
    listener: Listener = silent

    def __post_init__(self) -> None:
        self.checkpoints.require_inputs(
            self.train, self.test, self.background, self.stream, self.negatives
        )

    def miyazaki_tables(self) -> list[ResultTable]:
        """Tables 2 and 3. Table 2, "all the data", needs a stream."""
        filtered = without_relays(self.test)
        tests = {"Miyazaki et al., table 3: the test posts": filtered}
        if self.stream:
            everything = filtered + [Example(text, Verdict.NOISE) for text in self.stream]
            tests = {"Miyazaki et al., table 2: with the stream": everything} | tests
        tables = [ResultTable(title) for title in tests]
        inputs = cache(lambda title: miyazaki.characters_only([e.text for e in tests[title]]))
        for seed in range(self.seeds):
            trainer = self.miyazaki_trainer(seed)
            for name, variant in miyazaki.VARIANTS.items():
                network = trainer.train(variant)
                for table in tables:
                    self._add(table, name, seed, network, tests[table.title], inputs(table.title))
        for table in tables:
            table.add("Query filtering", _filtering(starter_queries().values(), tests[table.title]))
        return tables

    def miyazaki_trainer(self, seed: int) -> miyazaki.MiyazakiTrainer:
        examples = [*self.train, *random_negatives(self.background, self.negatives, seed)]
        return miyazaki.MiyazakiTrainer(
            examples, self.checkpoints, seed=seed, listener=self.listener
        )

    def takei_tables(self, vectors: WordVectors) -> list[ResultTable]:
        """Tables 2 and 3 as one, since they share their test set and the mixed-sample row."""
        trainer = takei.TakeiTrainer(
            self.train,
            self.background,
            vectors,
            starter_lexicon(),
            self.checkpoints,
            negatives=self.negatives,
            parser=self.parser,
            listener=self.listener,
        )
        table, test = ResultTable("Takei et al., tables 2 and 3"), without_relays(self.test)
        for seed in range(self.seeds):
            for name, variant in takei.VARIANTS.items():
                inputs = trainer.inputs([example.text for example in test], variant.rule)
                self._add(table, name, seed, trainer.train(name, variant, seed), test, inputs)
        return [table]

    def _add(
        self,
        table: ResultTable,
        row: str,
        seed: int,
        network: Network,
        test: Sequence[Example],
        inputs: Sequence[NetworkInput],
    ) -> None:
        def compute() -> dict[str, float]:
            scores = lead_log_odds(network.judge(inputs).logits).double().sigmoid()
            return asdict(measure(are_leads(test), scores, THRESHOLD))

        figures = self.checkpoints.computed(f"{table.title}, seed {seed}: {row}", compute)
        table.add(row, Metrics(**figures))


def _filtering(sources: Iterable[str], test: Sequence[Example]) -> Metrics:
    queries = QueryMatcher(dict(enumerate(map(parse, sources))))
    return measure(are_leads(test), [float(bool(queries.match(e.text))) for e in test], THRESHOLD)
