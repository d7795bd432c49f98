import numpy as np
import pytest
import torch

from classifier.models.attention import AttentionConfig, AttentionNetwork
from classifier.models.inputs import Flags, NetworkInput
from classifier.models.unreality import (
    HYPOTHESIS_FLAG,
    PHRASE_FLAGS,
    UnrealityConfig,
    UnrealityNetwork,
)
from classifier.models.vectors import WordVectors

TABLE = np.array([[1, 0], [0, 3], [5, 5]], np.float32)
VECTORS = WordVectors.from_words({"火事": 0, "煙": 1, "燃える": 2}, TABLE)


def inputs(post, flags=PHRASE_FLAGS):
    network = UnrealityNetwork(UnrealityConfig(flags), VECTORS)
    network.classifier = torch.nn.Identity()
    return network(*network.encode([NetworkInput("煙"), post])).logits[1].tolist()


def test_the_layers_are_the_papers():
    vectors = WordVectors.from_words({"火": 0}, np.ones((1, 200), np.float32))
    layers = UnrealityNetwork(UnrealityConfig(PHRASE_FLAGS + HYPOTHESIS_FLAG), vectors).classifier
    shapes = [tuple(layer.weight.shape) for layer in layers if hasattr(layer, "weight")]
    assert shapes == [(500, 204), (500,), (250, 500), (250,), (2, 250)]


def test_the_input_is_the_mean_of_the_known_words_and_then_the_flags():
    assert inputs(NetworkInput("火事の煙", Flags(virtual=True))) == [0.5, 1.5, 0, 1, 0]


def test_an_inflected_word_takes_its_lemmas_vector():
    assert inputs(NetworkInput("燃えてる"))[:2] == [5, 5]


def test_a_word_without_a_lemma_does_not_take_the_vector_of_an_empty_key():
    vectors = WordVectors.from_words({"": 0, "煙": 1}, np.ones((2, 2), np.float32))
    assert vectors.rows([NetworkInput("xyzzy 煙")]).tolist() == [0, 2]


@pytest.mark.parametrize("text", ["", "こんにちは"])
def test_a_post_with_no_known_word_is_all_zeros(text):
    assert inputs(NetworkInput(text)) == [0] * 5


def test_several_flags_can_share_one_input():
    one = (("tv", "virtual", "idiom"),)
    assert inputs(NetworkInput("煙", Flags(tv=True, idiom=True)), one)[2:] == [1]
    assert inputs(NetworkInput("煙", Flags(hypothesis=True)), one)[2:] == [0]


def test_the_attention_network_gives_each_character_its_words_vector():
    network = AttentionNetwork(AttentionConfig("火", word_vectors=True), VECTORS)
    _, words, _ = network.encode(
        [NetworkInput("火事の 煙"), NetworkInput(""), NetworkInput("燃えた")]
    )
    assert words.tolist() == [[1, 1, 0, 2, 2], [0] * 5, [3, 3, 0, 0, 0]]
