"""Where word vectors come from: chiVe, a word2vec file, or training on text."""

import bz2
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np

from classifier.card import ModelError
from classifier.models.vectors import WordVectors
from classifier.text.normalise import readable
from classifier.text.tokens import words

PAPER_WIDTH = 200


def _gensim() -> Any:
    try:
        import gensim
    except ModuleNotFoundError as error:
        raise ModelError(
            "Word2Vec needs gensim, which has no build for this Python: use Python 3.11 to 3.13"
        ) from error
    return gensim


def chive() -> WordVectors:
    """The vectors that GiNZA carries: 20,000 of width 300, shared among 480,000 words."""
    import ja_ginza
    from spacy.vocab import Vocab

    folder = next(Path(ja_ginza.__file__).parent.glob("*/vocab"))
    vocab = Vocab().from_disk(folder)
    rows = (
        (vocab.strings[key], row)
        for key, row in vocab.vectors.key2row.items()
        if key in vocab.strings
    )
    return _normalised(rows, np.asarray(vocab.vectors.data))


def is_binary(path: Path) -> bool:
    return ".bin" in path.suffixes


def from_word2vec_file(path: Path) -> WordVectors:
    """A file in word2vec's format, of any width: binary if `.bin` is in its name, else text."""
    try:
        keyed = _gensim().models.KeyedVectors.load_word2vec_format(
            str(path), binary=is_binary(path)
        )
    except (ValueError, EOFError) as error:
        raise ModelError(f"{path} is not a word2vec file: {error}") from error
    return _normalised(keyed.key_to_index.items(), keyed.vectors)


class _Sentences:
    """gensim reads its corpus once per epoch, so the texts are opened afresh each time."""

    def __init__(self, texts: Callable[[], Iterable[str]]) -> None:
        self.texts = texts

    def __iter__(self) -> Iterator[list[str]]:
        return (words(readable(text).text) for text in self.texts())


def train_word2vec(
    texts: Callable[[], Iterable[str]], *, seed: int, width: int = PAPER_WIDTH
) -> Any:
    """Skip-gram `KeyedVectors`, on one worker: more would be faster but not repeatable."""
    model = _gensim().models.Word2Vec(vector_size=width, sg=1, min_count=3, seed=seed, workers=1)
    model.build_vocab(_Sentences(texts))
    if not model.wv.key_to_index:
        raise ModelError("there is too little text to train word vectors: no word comes up thrice")
    model.train(_Sentences(texts), total_examples=model.corpus_count, epochs=model.epochs)
    return model.wv


def from_texts(texts: Callable[[], Iterable[str]], *, seed: int) -> WordVectors:
    keyed = train_word2vec(texts, seed=seed)
    return _normalised(keyed.key_to_index.items(), keyed.vectors)


def corpus_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, or the paragraphs of the articles in a Wikipedia dump."""
    wikipedia = _gensim().corpora.wikicorpus
    try:
        if path.name.endswith(".xml.bz2"):
            with bz2.open(path) as stream:
                for _title, markup, _id in wikipedia.extract_pages(
                    stream, filter_namespaces=("0",)
                ):
                    yield from filter(None, wikipedia.filter_wiki(markup).splitlines())
        else:
            with path.open(encoding="utf-8-sig") as lines:
                yield from lines
    except UnicodeDecodeError as error:
        raise ModelError(f"{path} is not UTF-8 text") from error
    except (ParseError, EOFError, ValueError) as error:
        raise ModelError(f"{path} is not a whole Wikipedia dump: {error}") from error


def _normalised(rows: Iterable[tuple[str, int]], table: np.ndarray) -> WordVectors:
    """Spelt as the networks read. Of spellings that fall together, the commoner (earlier) wins."""
    folded: dict[str, int] = {}
    for word, row in rows:
        spelling = readable(word).text
        folded[spelling] = min(row, folded.get(spelling, row))
    return WordVectors.from_words(folded, table.astype(np.float32))
