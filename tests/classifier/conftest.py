"""A tiny model of every kind of network, which has learnt a handful of posts by heart."""

import numpy as np
import pytest
import torch

from classifier.card import ModelCard
from classifier.judgement import PhraseKind
from classifier.labels import Category, Example, Reason, Verdict
from classifier.model import Model
from classifier.models.attention import AttentionConfig, AttentionNetwork, character_table
from classifier.models.gate import Gate, GateConfig
from classifier.models.network import ALL_OUTPUTS
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors
from classifier.signals.lexicon import Lexicon
from classifier.text.tokens import words
from classifier.training.features import network_inputs
from classifier.training.loop import TrainingSchedule
from classifier.training.supervised import LabelledInputs, train_network

EXAMPLES = [
    Example("隣の家が火事だ", Verdict.LEAD, Category.FIRE),
    Example("向かいのビルから黒い煙", Verdict.LEAD, Category.FIRE),
    Example("人身事故で電車が動かない", Verdict.LEAD, Category.RAIL),
    Example("いま揺れた", Verdict.LEAD, Category.QUAKE),
    Example("速報、工場で火災と報道", Verdict.RELAY, Category.FIRE),
    Example("今月も家計は火の車", Verdict.NOISE, reason=Reason.FIGURATIVE),
    Example("火事になったら困る", Verdict.NOISE, reason=Reason.HYPOTHETICAL),
    Example("おはようございます", Verdict.NOISE, reason=Reason.UNRELATED),
    Example("お昼はカレーにしよう", Verdict.NOISE, reason=Reason.UNRELATED),
]


@pytest.fixture(scope="session")
def few_examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def few_phrases():
    return Lexicon({PhraseKind.IDIOM: ["火の車"]}, ["火事", "事故"])


@pytest.fixture(scope="session")
def tiny_vectors():
    known = sorted({word for example in EXAMPLES for word in words(example.text)})
    table = np.random.default_rng(0).normal(size=(len(known), 16)).astype(np.float32)
    return WordVectors.from_words({word: row for row, word in enumerate(known)}, table)


@pytest.fixture(scope="session")
def tiny_model(few_phrases, tiny_vectors):
    torch.manual_seed(0)
    texts = [example.text for example in EXAMPLES]
    reader = AttentionConfig(
        character_table(texts, 1), embedding=8, hidden=16, outputs=ALL_OUTPUTS, word_vectors=True
    )
    flags = PHRASE_FLAGS + HYPOTHESIS_FLAG
    networks = [
        Gate(GateConfig(bits=12)),
        UnrealityNetwork(UnrealityConfig(flags, (32, 16), ALL_OUTPUTS), tiny_vectors),
        AttentionNetwork(reader, tiny_vectors),
    ]
    lessons = LabelledInputs.of(network_inputs(texts, few_phrases), EXAMPLES)
    for network in networks:
        train_network(network, lessons, TrainingSchedule(epochs=60, learning_rate=0.02), seed=0)
    return Model.of(ModelCard("tiny", gate_cutoff=-2), networks)
