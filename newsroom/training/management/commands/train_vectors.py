from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from classifier.card import ModelError
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress


class Command(HinomiCommand):
    help = "Train Word2Vec vectors for `train --vectors` on plain text or a Wikipedia dump."
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="UTF-8 text, or a dump whose name ends in .xml.bz2")
        add("--out", type=Path, required=True, metavar="FILE", help="binary if it ends in .bin")
        add("--width", type=int, default=200, metavar="N", help="default: %(default)s")
        add("--seed", type=int, default=0, metavar="N")

    def handle(self, *, file: Path, out: Path, width: int, seed: int, **_: Any) -> None:
        from classifier.training import embeddings

        if out.exists() or not out.parent.is_dir():
            raise CommandError(f"--out must be a new file in a folder that exists, not {out}.")
        if width < 1:
            raise CommandError("--width must be 1 or more.")
        with Progress("Lines read, over six passes") as progress:

            def lines() -> Iterator[str]:
                for line in embeddings.corpus_lines(file):
                    progress.advance()
                    yield line

            vectors = embeddings.train_word2vec(lines, seed=seed, width=width)
        vectors.save_word2vec_format(str(out), binary=embeddings.is_binary(out))
        self.stdout.write(f"Wrote {len(vectors):,} vectors of width {width} to {out}.")
