import math

import numpy as np
import pytest
import torch

from classifier.models.attention import Attention, AttentionConfig, AttentionNetwork, attend
from classifier.models.inputs import NetworkInput
from classifier.training.pretraining import LanguageModel

CHARACTERS = "火事だ煙が見える電車止まった"
# Three states of two units, and a fourth that is padding.
STATES = torch.tensor([[[1.0, 0.0], [0.0, 2.0], [1.0, 1.0], [9.0, 9.0]]])
E = math.e


def network(attention=Attention.MEAN_VECTOR, **settings):
    torch.manual_seed(0)
    return AttentionNetwork(AttentionConfig(CHARACTERS, attention, **settings)).eval()


def test_the_defaults_are_the_papers_sizes():
    built = network()
    assert [lstm.hidden_size for lstm in built.directions] == [200, 200]
    assert [tuple(layer.weight.shape) for layer in built.classifier[::2]] == [
        (200, 400),
        (100, 200),
        (2, 100),
    ]
    assert all(isinstance(layer, torch.nn.ELU) for layer in built.classifier[1::2])


def test_without_attention_the_feature_is_the_final_state():
    feature, weights = attend(STATES, torch.tensor([3]), Attention.NONE)
    assert feature.tolist() == [[1, 1]]
    assert weights is None


@pytest.mark.parametrize(
    ("kind", "exponentials"),
    [
        (Attention.FINAL_STATE, [E, E**2, E**2]),  # h_f = (1, 1)
        (Attention.MEAN_VECTOR, [E ** (2 / 3), E**2, E ** (5 / 3)]),  # h_m = (2/3, 1)
    ],
)
def test_attention_follows_the_papers_equations(kind, exponentials):
    first, second, third = (value / sum(exponentials) for value in exponentials)
    feature, weights = attend(STATES, torch.tensor([3]), kind)
    assert weights[0].tolist() == pytest.approx([first, second, third, 0])
    assert feature[0].tolist() == pytest.approx([first + third + 1, 2 * second + third + 1])


def test_the_whole_network_agrees_with_a_step_by_step_calculation():
    built, text = network(embedding=4, hidden=3, layers=(5, 4)), "煙が見える"
    w = {name: value.double().numpy() for name, value in built.state_dict().items()}

    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    def direction(number, characters):
        p = {name.split(".")[-1]: v for name, v in w.items() if f"directions.{number}" in name}
        h, c, states = np.zeros(3), np.zeros(3), []
        for char in characters:
            x = w["embedding.weight"][CHARACTERS.index(char) + 2]
            gates = (
                p["weight_ih_l0"] @ x + p["bias_ih_l0"] + p["weight_hh_l0"] @ h + p["bias_hh_l0"]
            )
            i, f, g, o = np.split(gates, 4)
            c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
            h = sigmoid(o) * np.tanh(c)
            states.append(h)
        scores = np.exp(np.array(states) @ np.mean(states, 0))
        weights = scores / scores.sum()
        return weights @ states + h, weights

    (ahead, weights_ahead), (behind, weights_behind) = direction(0, text), direction(1, text[::-1])
    x = np.concatenate([ahead, behind])
    for layer in (0, 2, 4):
        x = w[f"classifier.{layer}.weight"] @ x + w[f"classifier.{layer}.bias"]
        x = x if layer == 4 else np.where(x > 0, x, np.expm1(x))

    output = built.judge([NetworkInput(text)])
    assert output.logits[0].tolist() == pytest.approx(x, abs=1e-6)
    expected = (weights_ahead + weights_behind[::-1]) / 2
    assert output.attention[0].tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", Attention)
def test_a_post_is_judged_the_same_alone_and_padded_among_others(kind):
    built = network(kind)
    posts = [NetworkInput(text) for text in ("火事だ", "電車が止まった" * 20, "煙", "", "未知の字")]
    together = built.judge(posts)
    for index, post in enumerate(posts):
        alone = built.judge([post])
        torch.testing.assert_close(together.logits[index], alone.logits[0])
        if kind != Attention.NONE:
            width = alone.attention.shape[1]
            torch.testing.assert_close(together.attention[index, :width], alone.attention[0])
            assert not together.attention[index, width:].any()


@pytest.mark.parametrize("direction", [0, 1])
def test_neither_direction_sees_the_character_that_it_predicts(direction):
    model = LanguageModel(network())

    def pairs(text):
        characters, _, lengths = model.network.encode([NetworkInput(text), NetworkInput("火" * 9)])
        return model.pairs(direction, characters, lengths)

    # Read from either end, the texts first differ at the third character.
    (states, targets), (other_states, other_targets) = pairs("火事だ煙が"), pairs("火事電煙が")
    assert (targets[1], other_targets[1]) == (
        CHARACTERS.index("だ") + 2,
        CHARACTERS.index("電") + 2,
    )
    torch.testing.assert_close(states[:2], other_states[:2])
    assert not torch.allclose(states[2], other_states[2])
