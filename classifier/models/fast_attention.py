"""A trained attention network, made quick for scoring.

An LSTM's input projection depends only on the character and its word, so it becomes two table
look-ups. What is left, the product with the last state, is done in 8 bits. A state lies within ±1,
so its scale is fixed, and a post's score does not depend on the other posts in its batch.
"""

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from classifier.models.attention import PADDING, AttentionNetwork
from classifier.models.onnx_session import open_session

_STEP = """
<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
step (
    int64[N] characters, float[C, G] character_gates, int64[N] words, float16[W, G] word_gates,
    float[N, H] h, float[N, H] c
) => (float[N, H] next_h, float[N, H] next_c) {
    h8 = QuantizeLinear(h, h_scale, h_zero)
    from_state = com.microsoft.MatMulIntegerToFloat(h8, weights, h_scale, weight_scales, h_zero)
    from_character = Gather(character_gates, characters)
    word_halves = Gather(word_gates, words)
    from_word = Cast <to = 1> (word_halves)
    from_input = Add(from_character, from_word)
    gates = Add(from_state, from_input)
    i, f, g, o = Split <axis = 1, num_outputs = 4> (gates)
    input = Sigmoid(i)
    forget = Sigmoid(f)
    candidate = Tanh(g)
    output = Sigmoid(o)
    kept = Mul(forget, c)
    added = Mul(input, candidate)
    next_c = Add(kept, added)
    squashed = Tanh(next_c)
    next_h = Mul(output, squashed)
}
"""


class FastAttentionNetwork(AttentionNetwork):
    """A copy that cannot be trained."""

    characters_per_batch = 5_000

    @torch.no_grad()
    def __init__(self, trained: AttentionNetwork) -> None:
        super().__init__(trained.config, trained.vectors)
        self.load_state_dict(trained.state_dict())
        self._steps = [open_session(self._step_graph(direction)) for direction in range(2)]
        # Not constants of the graph, which ONNX Runtime would hold twice over.
        self._character_gates = [
            (self.embedding.weight @ lstm["weight_ih_l0"].T)
            .add_(lstm["bias_ih_l0"] + lstm["bias_hh_l0"])
            .numpy()
            for lstm in map(nn.Module.state_dict, self.directions)
        ]
        # A row is filled, and takes memory, once its word has come up: there may be a million.
        words = 1 if self.vectors is None else len(self.vectors.table)
        self._word_gates = np.zeros((2, words, 4 * self.config.hidden), np.float16)
        self._met = np.zeros(words, bool)

    def states(self, direction: int, characters: Tensor, words: Tensor | None = None) -> Tensor:
        posts, time = characters.shape
        rows = characters * 0 if words is None else words
        self._fill_word_gates(rows.numpy())
        # Longest come first in a batch, so the rows still being read are the first so many.
        reading = ((characters != PADDING) * torch.arange(1, posts + 1)[:, None]).amax(0)
        reading[0] = posts  # an empty text reads as one padding

        tables = {
            "character_gates": self._character_gates[direction],
            "word_gates": self._word_gates[direction],
        }
        by_time = (characters.T.contiguous().numpy(), rows.T.contiguous().numpy())
        states = np.zeros((time, posts, self.config.hidden), np.float32)
        h = c = np.zeros((posts, self.config.hidden), np.float32)
        for t, n in enumerate(reading.tolist()):
            now = {"characters": by_time[0][t, :n], "words": by_time[1][t, :n]}
            h, c = self._steps[direction].run(None, tables | now | {"h": h[:n], "c": c[:n]})
            states[t, :n] = h
        return torch.from_numpy(states).transpose(0, 1)

    @torch.no_grad()
    def _fill_word_gates(self, rows: NDArray[np.int64]) -> None:
        new = np.unique(rows[~self._met[rows]])
        if self.vectors is None or not len(new):
            return
        inputs = self.word_projection(self.vectors.table[new])
        for gates, lstm in zip(self._word_gates, self.directions, strict=True):
            gates[new] = (inputs @ lstm.get_parameter("weight_ih_l0").T).half().numpy()
        self._met[new] = True

    def _step_graph(self, direction: int) -> bytes:
        weights = self.directions[direction].get_parameter("weight_hh_l0").T  # (hidden, gates)
        # Without VNNI a CPU adds neighbouring products in 16 bits, so each pair's sum must fit too.
        sums = torch.stack([pair.sum(0) for pair in weights.split(2)])
        scales = torch.cat([weights, sums]).abs().amax(0).clamp(min=1e-8) / 127
        constants = {
            "weights": (weights / scales).round().to(torch.int8),
            "weight_scales": scales,
            "h_scale": torch.tensor(1 / 127),
            "h_zero": torch.tensor(128, dtype=torch.uint8),
        }
        model = onnx.parser.parse_model(_STEP)
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(value.numpy(), name) for name, value in constants.items()
        )
        return bytes(model.SerializeToString())
