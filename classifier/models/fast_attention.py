"""A trained attention network, made quick for scoring.

Posts are laid end to end in a few lanes, so that no step is spent on padding, and ONNX Runtime
runs all the steps in one call. An LSTM's input projection depends only on the character and its
word, so it becomes two table look-ups. What is left, the products with the state, is done in
8 bits. A state lies within ±1, so its scale is fixed, and a post's score does not depend on the
other posts in its batch.
"""

import heapq
import math

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, linear, pad

from classifier.models.attention import Attention, AttentionNetwork
from classifier.models.heads import FINER_COLUMNS
from classifier.models.network import Output
from classifier.models.onnx_session import open_session

MAX_LANES = 64  # with more, a step's gates would not fit the CPU's cache
_SHUT = -100.0  # for every gate in the gap between two posts, which clears the state

_LSTM = """
<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
lstm (
    int64[T, N] characters, float[C, G] character_gates, int64[T, N] words, float[W, G] word_gates,
    float[N, H] zeros
) => (float[T, N, H] states, float[T, N, D] detections) {
    first_h = QuantizeLinear(zeros, h_scale, h_zero)
    last_h, last_c, states, detections = Scan <
        num_scan_inputs = 2,
        scan_input_directions = [BACK, BACK], scan_output_directions = [BACK, BACK],
        body = step (uint8[N, H] h, float[N, H] c, int64[N] character, int64[N] word)
        => (uint8[N, H] next_h, float[N, H] next_c, float[N, H] state, float[N, D] detected) {
            from_state = com.microsoft.MatMulIntegerToFloat(h, lstm, h_scale, lstm_scales, h_zero)
            from_character = Gather(character_gates, character)
            from_word = Gather(word_gates, word)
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
            state = Mul(output, squashed)
            next_h = QuantizeLinear(state, h_scale, h_zero)
            detected = com.microsoft.MatMulIntegerToFloat(
                next_h, detector, h_scale, detector_scales, h_zero
            )
        }
    > (first_h, zeros, characters, words)
}
"""


class FastAttentionNetwork(AttentionNetwork):
    """A copy that cannot be trained."""

    characters_per_batch = 32_000

    @torch.no_grad()
    def __init__(self, trained: AttentionNetwork) -> None:
        super().__init__(trained.config, trained.vectors)
        self.load_state_dict(trained.state_dict())
        self._word_inputs = torch.zeros(1, self.config.embedding)
        if self.vectors is not None:
            self._word_inputs = self.word_projection(self.vectors.table)
        self._sessions = [open_session(self._graph(direction)) for direction in range(2)]
        # Not constants of the graph, which ONNX Runtime would hold twice over.
        self._character_gates = [
            pad(linear(self.embedding.weight, weights, bias + more), (0, 0, 0, 1), value=_SHUT)
            for weights, _, bias, more in (lstm.parameters() for lstm in self.directions)
        ]

    def forward(self, characters: Tensor, words: Tensor, lengths: Tensor) -> Output:
        real = torch.arange(characters.shape[1]) < lengths[:, None]
        posts, times = real.nonzero(as_tuple=True)  # (characters,), post after post
        firsts = lengths.cumsum(0) - lengths
        starts, steps, lanes = _lay_out(lengths.tolist())
        slots = starts[posts] + times * lanes  # (characters,), in (steps, lanes) flattened

        def in_lanes(values: Tensor, gap: int = 0) -> Tensor:
            return torch.full((steps * lanes,), gap).index_copy_(0, slots, values).view(steps, -1)

        distinct_words, word_rows = words[real].unique(return_inverse=True)
        word_inputs = self._word_inputs[distinct_words]
        owners = in_lanes(posts).flatten()
        feed = {
            "characters": in_lanes(characters[real], gap=self.embedding.num_embeddings),
            "words": in_lanes(word_rows),
            "zeros": torch.zeros(lanes, self.config.hidden),
        }

        features, weights, detected = [], [], []
        for direction, finals in enumerate((firsts + lengths - 1, firsts)):
            states, detections = self._run(direction, feed, word_inputs)  # (steps * lanes, ...)
            feature = query = states[slots[finals]]
            if self.config.attention != Attention.NONE:  # as `attend`, without the padding
                if self.config.attention == Attention.MEAN_VECTOR:
                    query = embedding_bag(slots, states, firsts, mode="mean")
                scores = np.vecdot(states.numpy(), query.index_select(0, owners).numpy())
                padded = torch.full(real.shape, -torch.inf)
                padded[posts, times] = torch.from_numpy(scores)[slots]
                weights.append(padded.softmax(1))
                feature = feature + embedding_bag(
                    slots, states, firsts, mode="sum", per_sample_weights=weights[-1][posts, times]
                )
            features.append(feature)
            if self.config.max_pooling:
                found = detections.index_select(0, slots).numpy()
                strongest = torch.from_numpy(np.maximum.reduceat(found, firsts.numpy()))
                detected.append(strongest + self.detectors[direction].get_parameter("bias"))
        logits = self.classifier(torch.cat(features, 1))
        for evidence in detected:
            logits[:, FINER_COLUMNS] += evidence
        return Output(logits, (weights[0] + weights[1]) / 2 if weights else None)

    def _run(self, direction: int, feed: dict[str, Tensor], word_inputs: Tensor) -> list[Tensor]:
        weights = self.directions[direction].get_parameter("weight_ih_l0")
        feed = feed | {
            "character_gates": self._character_gates[direction],
            "word_gates": linear(word_inputs, weights),
        }
        outputs = self._sessions[direction].run(None, {k: v.numpy() for k, v in feed.items()})
        return [torch.from_numpy(output).flatten(0, 1) for output in outputs]

    def _graph(self, direction: int) -> bytes:
        detector = torch.zeros(1, self.config.hidden)  # unused, for a network that has none
        if self.config.max_pooling:
            detector = self.detectors[direction].get_parameter("weight")
        constants = {
            **_in_8_bits("lstm", self.directions[direction].get_parameter("weight_hh_l0").T),
            **_in_8_bits("detector", detector.T),
            "h_scale": torch.tensor(1 / 127),
            "h_zero": torch.tensor(128, dtype=torch.uint8),
        }
        model = onnx.parser.parse_model(_LSTM.replace("BACK", str(direction)))
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(value.numpy(), name) for name, value in constants.items()
        )
        return bytes(model.SerializeToString())


def _in_8_bits(name: str, weights: Tensor) -> dict[str, Tensor]:
    """The graph's constants for weights (hidden, outputs), with a scale for each output."""
    # Without VNNI a CPU adds neighbouring products in 16 bits, so each pair's sum must fit too.
    sums = torch.stack([pair.sum(0) for pair in weights.split(2)])
    scales = torch.cat([weights, sums]).abs().amax(0).clamp(min=1e-8) / 127
    return {name: (weights / scales).round().to(torch.int8), f"{name}_scales": scales}


def _lay_out(lengths: list[int]) -> tuple[Tensor, int, int]:
    """Each post's first slot in (steps, lanes) flattened, with a gap after it; and that shape."""
    lanes = min((sum(lengths) + len(lengths)) // (max(lengths) + 1), MAX_LANES)
    lanes = math.ceil(len(lengths) / math.ceil(len(lengths) / lanes))  # as many posts in each
    free = list(range(lanes))  # a heap of each lane's next slot
    starts = [heapq.heapreplace(free, free[0] + (length + 1) * lanes) for length in lengths]
    return torch.tensor(starts), max(free) // lanes, lanes
