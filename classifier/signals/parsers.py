"""Bunsetsu and their dependencies, from GiNZA or CaboCha, in one form."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

DEFAULT_PARSER = "ginza"


@dataclass(frozen=True, slots=True)
class Chunk:
    """A bunsetsu: a span of its sentence, and the index of the chunk that it depends on."""

    start: int
    end: int
    head: int | None


Parser = Callable[[Sequence[str]], list[list[Chunk]]]


class ParserUnavailableError(RuntimeError):
    pass


@cache
def _ginza() -> Any:
    import spacy
    from thinc.api import use_ops

    # On a CPU that is newer than its BLIS, it would take nearly three times as long as NumPy.
    with use_ops("numpy", use_blis=False):
        # Words find their vectors by hash, so the 600,000 strings would only take 70 MB.
        return spacy.load("ja_ginza", exclude=["ner", "compound_splitter", "strings"])


def parse_with_ginza(sentences: Sequence[str]) -> list[list[Chunk]]:
    return [_ginza_chunks(doc) for doc in _ginza().pipe(sentences, batch_size=32)]


def _ginza_chunks(doc: Any) -> list[Chunk]:
    import ginza

    spans = [span for span in ginza.bunsetu_spans(doc) if len(span)]
    chunk_of = {token.i: index for index, span in enumerate(spans) for token in span}
    chunks = []
    for index, span in enumerate(spans):
        head = chunk_of.get(span.root.head.i)
        chunks.append(Chunk(span.start_char, span.end_char, None if head == index else head))
    return chunks


@cache
def _cabocha() -> tuple[Any, int]:
    try:
        import CaboCha
    except ImportError as error:
        raise ParserUnavailableError(
            "The parser 'cabocha' needs native CaboCha and `pip install hinomi[cabocha]`"
        ) from error
    return CaboCha.Parser(), CaboCha.FORMAT_LATTICE


def parse_with_cabocha(sentences: Sequence[str]) -> list[list[Chunk]]:
    parser, lattice_format = _cabocha()
    return [
        locate(next(read_lattice(parser.parse(sentence).toString(lattice_format))), sentence)
        for sentence in sentences
    ]


@dataclass(frozen=True, slots=True)
class LatticeChunk:
    head: int | None
    surfaces: list[str]


_CHUNK_LINE = re.compile(r"\* \d+ (-1|\d+)[A-Z]\b")


def read_lattice(lattice: str) -> Iterator[list[LatticeChunk]]:
    """The sentences of CaboCha's `-f1` output."""
    chunks: list[LatticeChunk] = []
    for number, line in enumerate(re.split(r"\r?\n", lattice), start=1):
        if "\t" in line and chunks:  # tested first: a token can itself be * or EOS
            chunks[-1].surfaces.append(line.partition("\t")[0])
        elif opening := _CHUNK_LINE.match(line):
            chunks.append(LatticeChunk(None if opening[1] == "-1" else int(opening[1]), []))
        elif line == "EOS":
            if not all(chunk.surfaces and (chunk.head or 0) < len(chunks) for chunk in chunks):
                raise ValueError(f"Line {number} ends a sentence with an empty or missing chunk")
            yield chunks
            chunks = []
        elif line:
            raise ValueError(f"Line {number} is not in CaboCha's lattice format: {line[:40]!r}")
    if chunks:
        raise ValueError("CaboCha's output ends without EOS")


def locate(lattice_chunks: Sequence[LatticeChunk], sentence: str) -> list[Chunk]:
    """CaboCha gives no offsets and drops spaces, so each token is looked up in turn."""
    chunks = []
    end = 0
    for chunk in lattice_chunks:
        start = sentence.index(chunk.surfaces[0], end)
        for surface in chunk.surfaces:
            end = sentence.index(surface, end) + len(surface)
        chunks.append(Chunk(start, end, chunk.head))
    return chunks


PARSERS: dict[str, Parser] = {"ginza": parse_with_ginza, "cabocha": parse_with_cabocha}


def parser_named(name: str) -> Parser:
    """Nothing is loaded until the parser is first called."""
    if name not in PARSERS:
        raise ParserUnavailableError(f"Unknown parser {name!r}; choose {' or '.join(PARSERS)}")
    return PARSERS[name]
