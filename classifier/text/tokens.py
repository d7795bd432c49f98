"""Words, by MeCab with UniDic. Pass normalised text: MeCab stops at a NUL."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import fugashi
import unidic_lite

# MeCab takes quadratic time on a run of one script, so a longer text is read in pieces.
MAX_PIECE = 2_000  # characters

_PIECE = re.compile(rf".{{1,{MAX_PIECE}}}\Z|.{{0,{MAX_PIECE - 1}}}。|.{{{MAX_PIECE}}}", re.DOTALL)
# Named outright, because fugashi prefers the full UniDic wherever that is installed.
_DICTIONARY = f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"'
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


class _ThreadLocalTaggers(threading.local):
    """A tagger's next parse overwrites the nodes of its last, so threads cannot share one.

    Each maps the dictionary, 250 MB of address space, so none is made until it is used.
    """

    @cached_property
    def tagger(self) -> fugashi.Tagger:
        return fugashi.Tagger(f"-Owakati {_DICTIONARY}")

    @cached_property
    def lemmatiser(self) -> fugashi.GenericTagger:
        return fugashi.GenericTagger(rf'-O "" -F "%M\t%f[7]\n" -U "%M\t\n" -E "." {_DICTIONARY}')


_taggers = _ThreadLocalTaggers()


def _pieces(text: str) -> list[str]:
    """Cut after a full stop where there is one."""
    return [text] if len(text) <= MAX_PIECE else _PIECE.findall(text)


def _nodes(text: str) -> Iterator[fugashi.UnidicNode]:
    for piece in _pieces(text):
        yield from _taggers.tagger(piece)


def tokenise(text: str) -> list[Morpheme]:
    tokens = []
    end = 0
    for node in _nodes(text):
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
    return " ".join(map(_taggers.tagger.parse, _pieces(text))).split()


def tag(text: str) -> Iterator[tuple[int, int, str]]:
    """The span of each token of `tokenise` and its features, unparsed: 名詞,固有名詞,地名,一般,…"""
    end = 0
    for node in _nodes(text):
        start = text.index(surface := node.surface, end)
        end = start + len(surface)
        yield start, end, node.feature_raw


def lemmatise(text: str) -> tuple[list[str], list[str]]:
    """Each token of `tokenise` with any space before it, and the lemmas that the dictionary has.

    Several times faster, since no Python runs for a token. For texts of up to `MAX_PIECE`.
    """
    fields = _GLOSS.sub("", _taggers.lemmatiser.parse(text)).replace("\n", "\t").split("\t")
    return fields[:-1:2], fields[1::2]
