"""Words, by MeCab with UniDic. Pass normalised text: MeCab stops at a NUL."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import fugashi
import unidic_lite

# UniDic glosses loanwords: スーパーマン-superman.
_GLOSS = re.compile(r"-[^\t\n]*$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Morpheme:
    surface: str
    lemma: str
    pos: tuple[str, ...]  # broadest first: ("名詞", "固有名詞", "地名", "一般")
    form: str  # of a word that inflects, such as 仮定形; otherwise empty
    known: bool  # whether the dictionary has it
    start: int
    end: int


class _PerThread(threading.local):
    """A tagger's next parse overwrites the nodes of its last, so threads cannot share one."""

    def __init__(self) -> None:
        # Named outright, because fugashi prefers the full UniDic wherever that is installed.
        folder = unidic_lite.DICDIR
        dictionary = f'-r "{folder}/mecabrc" -d "{folder}"'
        self.tagger = fugashi.Tagger(f"-Owakati {dictionary}")
        self.lemmatiser = fugashi.GenericTagger(
            rf'-O "" -F "%M\t%f[7]\n" -U "%M\t\n" -E "." {dictionary}'
        )


_thread = _PerThread()


def tokenise(text: str) -> list[Morpheme]:
    tokens = []
    end = 0
    for node in _thread.tagger(text):
        feature = node.feature
        start = text.index(node.surface, end)
        end = start + len(node.surface)
        tokens.append(
            Morpheme(
                surface=node.surface,
                lemma=_GLOSS.sub("", feature.lemma or "") or node.surface,
                pos=tuple(level for level in feature[:4] if level != "*"),
                form=feature.cForm.partition("-")[0].strip("*"),
                known=not node.is_unk,
                start=start,
                end=end,
            )
        )
    return tokens


def words(text: str) -> list[str]:
    """The surfaces of `tokenise`, several times faster."""
    return _thread.tagger.parse(text).split()


def tag(text: str) -> Iterator[tuple[int, int, str]]:
    """The span of each token of `tokenise` and its features, unparsed: 名詞,固有名詞,地名,一般,…"""
    end = 0
    for node in _thread.tagger(text):
        start = text.index(surface := node.surface, end)
        end = start + len(surface)
        yield start, end, node.feature_raw


def lemmatise(text: str) -> tuple[list[str], list[str]]:
    """Each token of `tokenise` with any space before it, and the lemmas that the dictionary has.

    Several times faster, since no Python runs for a token.
    """
    fields = _GLOSS.sub("", _thread.lemmatiser.parse(text)).replace("\n", "\t").split("\t")
    return fields[:-1:2], fields[1::2]
