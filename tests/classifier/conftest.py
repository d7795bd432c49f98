"""A tiny model of every kind of network, which has learnt a handful of posts by heart."""

import numpy as np
import pytest
import torch

from classifier.card import ModelCard
from classifier.judgement import PhraseKind
from classifier.labels import (
    Absent,
    Category,
    Damage,
    Example,
    Harm,
    Importance,
    Reason,
    Stance,
    Subject,
    Verdict,
)
from classifier.model import Model
from classifier.models.attention import AttentionConfig, AttentionNetwork, character_table
from classifier.models.gate import Gate, GateConfig
from classifier.models.heads import ALL_OUTPUTS, FINER_HEADS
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


def lead(text, category, importance, subject, damage=(), harm=Absent.NONE, stance=Stance.SEES):
    return Example(
        text, Verdict.LEAD, category, None, importance, harm, damage, stance, subject, denies=False
    )


EXAMPLES = [
    lead("隣の家が火事だ", Category.FIRE, Importance.NEWS, Subject.FIRE, (Damage.FIRE,)),
    lead("向かいのビルから黒い煙", Category.FIRE, Importance.NEWS, Subject.FIRE, (Damage.FIRE,)),
    lead("人身事故で電車が動かない", Category.RAIL, Importance.NOTABLE, Subject.RAIL),
    lead("いま揺れた", Category.QUAKE, Importance.ROUTINE, Subject.QUAKE),
    lead(
        "水が首まで、たすけて",
        Category.WEATHER,
        Importance.URGENT,
        Subject.FLOOD,
        (Damage.BUILDING, Damage.FLOOD),
        Harm.IN_DANGER,
        Stance.CAUGHT,
    ),
    Example("新宿のそれはデマです", Verdict.NOISE, reason=Reason.COMMENT, denies=True),
    Example("速報、工場で火災と報道", Verdict.RELAY, Category.FIRE, denies=False),
    Example("今月も家計は火の車", Verdict.NOISE, reason=Reason.FIGURATIVE, denies=False),
    Example("火事になったら困る", Verdict.NOISE, reason=Reason.HYPOTHETICAL, denies=False),
    Example("おはようございます", Verdict.NOISE, reason=Reason.UNRELATED, denies=False),
    Example("お昼はカレーにしよう", Verdict.NOISE, reason=Reason.UNRELATED, denies=False),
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
    data = LabelledInputs.of(network_inputs(texts, few_phrases), EXAMPLES)
    for network in networks:
        train_network(network, data, TrainingSchedule(epochs=60, learning_rate=0.02), seed=0)
    heads = {h.name: {"weights": [1 / 3] * 3, "biases": [0] * len(h.answers)} for h in FINER_HEADS}
    return Model.of(ModelCard("tiny", gate_cutoff=-2, heads=heads), networks)
