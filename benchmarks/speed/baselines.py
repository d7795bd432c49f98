"""Baselines for the attention network (plain PyTorch, ONNX Runtime), and timing functions."""

import copy
import gzip
import json
import logging
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from classifier.models.attention import PADDING, AttentionNetwork
from classifier.models.inputs import WINDOW, NetworkInput
from classifier.models.network import batches_by_length
from classifier.models.onnx_session import open_session
from classifier.text.normalise import readable

POSTS = Path("../shared/posts")
Batches = list[tuple[Tensor, ...]]


def configure_as_worker() -> None:
    """One thread, and the garbage collector as `newsroom` sets it."""
    import newsroom  # noqa: F401

    torch.set_num_threads(1)


def texts_in(name: str) -> list[str]:
    with gzip.open(POSTS / name) as lines:
        return [json.loads(line)["text"] for line in lines]


def network_inputs(texts: Sequence[str]) -> list[NetworkInput]:
    return [NetworkInput(read) for text in texts if (read := readable(text).text[:WINDOW])]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def by_length(network: AttentionNetwork, posts: Sequence[NetworkInput], characters: int) -> Batches:
    groups = batches_by_length(range(len(posts)), [len(post.text) for post in posts], characters)
    return [network.encode([posts[index] for index in group]) for group in groups]


class PackedAttentionNetwork(AttentionNetwork):
    """Plain PyTorch: batches in the order that they come, as packed sequences."""

    pads = False

    def states(self, direction: int, characters: Tensor, words: Tensor | None = None) -> Tensor:
        lengths = (characters != PADDING).sum(1).clamp(min=1)
        packed = pack_padded_sequence(self.inputs(characters, words), lengths, True, False)
        return pad_packed_sequence(self.directions[direction](packed)[0], True)[0]


def packed(trained: AttentionNetwork) -> AttentionNetwork:
    network = PackedAttentionNetwork(trained.config, trained.vectors)
    network.load_state_dict(trained.state_dict())
    return network.eval()


class _Exported(nn.Module):
    def __init__(self, network: AttentionNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)

    def forward(self, characters: Tensor, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        output = self.network(characters, words, lengths)
        return output.logits, output.attention


def onnx_int8(trained: AttentionNetwork) -> Callable[..., object]:
    """The whole network exported, with its LSTMs and products quantised by ONNX Runtime."""
    from onnxruntime.quantization import quantize_dynamic  # after telemetry is turned off

    names = ["characters", "words", "lengths"]
    axes = {name: {0: "posts", 1: "time"} for name in names[:2]} | {"lengths": {0: "posts"}}
    example = trained.encode(network_inputs(["駅前が火事", "煙"]))
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            _Exported(trained).eval(),
            example,
            exact,
            input_names=names,
            dynamic_axes=axes,
            dynamo=False,
        )
        quantize_dynamic(exact, small, op_types_to_quantize=["LSTM", "MatMul"])
        session = open_session(small.read_bytes())
    logging.disable(logging.NOTSET)
    return lambda *batch: session.run(None, dict(zip(names, map(Tensor.numpy, batch), strict=True)))


@torch.inference_mode()
def posts_per_cpu_second(run: Callable[..., object], batches: Batches) -> float:
    run(*batches[0])
    seconds = cpu_seconds(lambda: [run(*batch) for batch in batches])
    return sum(len(batch[0]) for batch in batches) / seconds
