import sys
from types import SimpleNamespace

import pytest

from classifier.signals import parsers
from classifier.signals.hypothesis import is_hypothetical
from classifier.signals.lexicon import starter_lexicon
from classifier.signals.parsers import (
    Chunk,
    LatticeChunk,
    ParserUnavailableError,
    locate,
    parser_named,
    read_lattice,
)

SENTENCE = "近くで 爆発が起きたら怖いな"
CHUNKS = [Chunk(0, 3, 2), Chunk(4, 7, 2), Chunk(7, 11, 3), Chunk(11, 14, None)]
LATTICE = """\
* 0 2D 0/1 1.2
近く\t名詞,副詞可能,*,*,*,*,近く,チカク,チカク\tO
で\t助詞,格助詞,一般,*,*,*,で,デ,デ\tO
* 1 2D 0/1 2.1
爆発\t名詞,サ変接続,*,*,*,*,爆発,バクハツ,バクハツ
が\t助詞,格助詞,一般,*,*,*,が,ガ,ガ
* 2 3D 0/1 -0.5
起き\t動詞,自立,*,*,一段,連用形,起きる,オキ,オキ
たら\t助動詞,*,*,*,特殊・タ,仮定形,た,タラ,タラ
* 3 -1D 0/1 0.000000
怖い\t形容詞,自立,*,*,形容詞・アウオ段,基本形,怖い,コワイ,コワイ
な\t助詞,終助詞,*,*,*,*,な,ナ,ナ
EOS
"""


@pytest.fixture
def install_cabocha(monkeypatch):
    parsers._cabocha.cache_clear()
    yield lambda module: monkeypatch.setitem(sys.modules, "CaboCha", module)
    parsers._cabocha.cache_clear()


def test_ginza_gives_chunks_with_offsets_and_heads():
    assert parser_named("ginza")([SENTENCE]) == [CHUNKS]


def test_the_rule_runs_on_a_binding_that_returns_a_lattice(install_cabocha):
    tree = SimpleNamespace(toString={1: LATTICE}.get)
    parser = SimpleNamespace(parse={SENTENCE: tree}.get)
    install_cabocha(SimpleNamespace(FORMAT_LATTICE=1, Parser=lambda: parser))
    assert parser_named("cabocha")([SENTENCE]) == [CHUNKS]
    assert is_hypothetical([SENTENCE], starter_lexicon(), parser="cabocha") == [True]


def test_a_missing_or_unknown_parser_says_what_to_do(install_cabocha):
    install_cabocha(None)
    with pytest.raises(ParserUnavailableError, match="pip install"):
        parser_named("cabocha")([SENTENCE])
    with pytest.raises(ParserUnavailableError, match="ginza or cabocha"):
        is_hypothetical([], starter_lexicon(), parser="knp")


def test_a_token_may_look_like_markup_and_a_sentence_may_be_empty():
    lattice = "EOS\r\n* 0 -1D 0/0 0.0\r\n*\t記号\r\nEOS\t名詞\r\nEOS\r\n"
    assert list(read_lattice(lattice)) == [[], [LatticeChunk(None, ["*", "EOS"])]]


@pytest.mark.parametrize(
    ("lattice", "message"),
    [
        ("火事-D\nEOS\n", "Line 1"),
        (LATTICE[:-4], "without EOS"),
        ("* 0 -1D\nEOS\n", "empty or missing"),
        ("* 0 1D\n火事\t名詞\nEOS\n", "empty or missing"),
    ],
)
def test_other_output_is_refused(lattice, message):
    with pytest.raises(ValueError, match=message):
        list(read_lattice(lattice))


def test_it_reads_real_cabocha_output(shared):
    lattice = (shared / "reference/cabocha-lattice.txt").read_text("utf-8")
    lines = lattice.split("\n")
    sentences = list(read_lattice(lattice))
    assert len(sentences) == lines.count("EOS")
    assert sum(map(len, sentences)) == sum(line.startswith("* ") for line in lines)
    assert sum(len(c.surfaces) for s in sentences for c in s) == sum("\t" in li for li in lines)
    assert [chunk.head for chunk in sentences[2][:4]] == [17, 17, 3, 17]
    for sentence in filter(None, sentences):
        surfaces = ["".join(chunk.surfaces) for chunk in sentence]
        text = " ".join(surfaces)
        chunks = locate(sentence, text)
        assert [text[chunk.start : chunk.end] for chunk in chunks] == surfaces
        assert all(index < chunk.head < len(chunks) for index, chunk in enumerate(chunks[:-1]))
        assert chunks[-1].head is None
