"""Finished stages of a long job, kept on disk so that it can be started again."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from safetensors.torch import load_file, save_file
from torch import nn

from classifier.card import ModelError

M = TypeVar("M", bound=nn.Module)


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def require_inputs(self, *inputs: object, part: str = "inputs") -> None:
        """Refuse to go on from the checkpoints of a job that had other inputs.

        A job in stages names a `part` for each, so that later inputs may change.
        """
        digest = hashlib.sha256(ascii(inputs).encode()).hexdigest()
        if self.computed(part, lambda: digest) != digest:
            raise ModelError(
                f"{self.folder} holds a run on other data or settings: remove it or name another"
            )

    def trained(self, name: str, module: M, train: Callable[[], object]) -> M:
        """`module`, with the weights that `train` gives it now or gave it before."""
        path = self._path(name, ".safetensors")
        if path.exists():
            module.load_state_dict(load_file(path))
        else:
            train()
            self._write(path, lambda draft: save_file(module.state_dict(), draft))
        return module.eval()

    def computed(self, name: str, compute: Callable[[], Any]) -> Any:
        """The JSON value that `compute` returns now or returned before."""
        path = self._path(name, ".json")
        if not path.exists():
            text = json.dumps(compute())
            self._write(path, lambda draft: draft.write_text(text))
        return json.loads(path.read_text())

    def _path(self, name: str, suffix: str) -> Path:
        return self.folder / (re.sub(r"\W+", "-", name.lower()).strip("-") + suffix)

    @staticmethod
    def _write(path: Path, write: Callable[[Path], object]) -> None:
        draft = path.with_suffix(".draft")
        write(draft)
        draft.replace(path)
