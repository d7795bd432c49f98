"""A trained model: its card, its networks, and the folder that holds them."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import safetensors.torch
from torch import Tensor

from classifier.card import WEIGHTS_FILE, Member, ModelCard, ModelError, read_card, write_card
from classifier.models.attention import AttentionConfig, AttentionNetwork
from classifier.models.fast_attention import FastAttentionNetwork
from classifier.models.gate import Gate, GateConfig
from classifier.models.heads import ALL_OUTPUTS, FINER_HEADS
from classifier.models.network import Network
from classifier.models.unreality import UnrealityConfig, UnrealityNetwork
from classifier.models.vectors import WordVectors

_KINDS = {AttentionNetwork: "attention", UnrealityNetwork: "unreality", Gate: "gate"}


@dataclass(frozen=True)
class Model:
    card: ModelCard
    networks: tuple[Network, ...]  # in the order of `card.members`

    @classmethod
    def of(
        cls, card: ModelCard, networks: Sequence[Network], weights: Sequence[float] | None = None
    ) -> Self:
        weights = weights or [1 / len(networks)] * len(networks)
        members = tuple(
            Member(_KINDS[type(network)], asdict(network.config), weight)
            for network, weight in zip(networks, weights, strict=True)
        )
        return cls(replace(card, members=members), tuple(networks))

    @property
    def vectors(self) -> WordVectors | None:
        """The one table that the networks share, if any of them reads words."""
        tables = (m for net in self.networks for m in net.modules() if isinstance(m, WordVectors))
        return next(tables, None)

    def quickened(self) -> Self:
        """For scoring only, with scores within 0.02 of this model's."""
        networks = tuple(
            FastAttentionNetwork(network) if isinstance(network, AttentionNetwork) else network
            for network in self.networks
        )
        return replace(self, networks=networks)

    def save(self, folder: Path) -> None:
        """Write a new folder, whole or not at all."""
        require_free(folder)
        parts = {str(index): net.state_dict() for index, net in enumerate(self.networks)}
        if self.vectors is not None:
            parts["vectors"] = self.vectors.tensors()
        weights = safetensors.torch.save(
            {
                f"{part}/{name}": _halved(tensor).contiguous()
                for part, tensors in parts.items()
                for name, tensor in tensors.items()
            }
        )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            (draft / WEIGHTS_FILE).write_bytes(weights)
            write_card(
                replace(self.card, weights_sha256=hashlib.sha256(weights).hexdigest()), draft
            )
            draft.replace(folder)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        card, path = read_card(folder), Path(folder, WEIGHTS_FILE)
        try:
            weights = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path} cannot be read: {error.strerror}") from error
        if hashlib.sha256(weights).hexdigest() != card.weights_sha256:
            raise ModelError(f"{path} is damaged: its checksum is not the one on its card")
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in safetensors.torch.load(weights).items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor
        vectors = WordVectors(**parts["vectors"]) if "vectors" in parts else None
        try:
            networks = tuple(_build(m.kind, m.config, vectors) for m in card.members)
            for index, network in enumerate(networks):
                network.eval().load_state_dict(parts[str(index)])
            _check_heads(card, networks)
        except (ValueError, KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"{folder} is damaged: its card does not fit its weights") from error
        return cls(card, networks)


def require_free(folder: Path) -> None:
    """Models are never overwritten. Check before training, too, so that no work is wasted."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModelError(f"{folder} already exists: name a new or empty folder")


def _check_heads(card: ModelCard, networks: Sequence[Network]) -> None:
    shapes = {name: (len(h["weights"]), len(h["biases"])) for name, h in card.heads.items()}
    expected = {head.name: (len(networks), len(head.answers)) for head in FINER_HEADS}
    has_columns = all(network.config.outputs == ALL_OUTPUTS for network in networks)
    if (card.heads or card.news_bonus) and not (shapes == expected and has_columns):
        raise ValueError("the heads on the card are not those of the networks")


def _halved(tensor: Tensor) -> Tensor:
    """Matrices are stored in half precision. Vectors are small, and some hold variances."""
    return tensor.half() if tensor.is_floating_point() and tensor.dim() > 1 else tensor


def _build(kind: str, config: dict[str, Any], vectors: WordVectors | None) -> Network:
    if kind == "attention":
        return AttentionNetwork(AttentionConfig(**config), vectors)
    if kind == "unreality" and vectors is not None:
        return UnrealityNetwork(UnrealityConfig(**config), vectors)
    if kind == "gate":
        return Gate(GateConfig(**config))
    raise ValueError(kind)
