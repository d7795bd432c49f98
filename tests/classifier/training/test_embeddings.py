import bz2

import pytest
import torch

from classifier.card import ModelError
from classifier.models.inputs import NetworkInput
from classifier.training import embeddings

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>火事</title><ns>0</ns><id>1</id>
<revision><text>[[建物|家]]が燃えること。{{出典}}</text></revision></page>
<page><title>ノート:火事</title><ns>1</ns><id>2</id><revision><text>議論</text></revision></page>
</mediawiki>"""


def vector(vectors, word):
    [row] = vectors.rows([NetworkInput(word)])
    return vectors.table[row]


def test_a_word2vec_file_of_any_width_is_spelt_as_the_networks_read(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("3 3\n火事 1 2 3\nＴＶ 4 5 6\ntv 7 8 9\n", encoding="utf-8")
    vectors = embeddings.from_word2vec_file(path)
    assert vector(vectors, "火事").tolist() == [1, 2, 3]
    assert vector(vectors, "tv").tolist() == [4, 5, 6]


def test_another_kind_of_file_is_refused(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("not vectors at all\n")
    with pytest.raises(ModelError, match="not a word2vec file"):
        embeddings.from_word2vec_file(path)


def test_vectors_trained_on_text_have_the_papers_width_and_repeat():
    first, second = (embeddings.from_texts(lambda: ["家が火事だ"] * 9, seed=1) for _ in range(2))
    assert first.width == 200
    assert vector(first, "火事").any()
    assert torch.equal(first.table, second.table)


def test_a_wikipedia_dump_gives_its_articles_without_markup(tmp_path):
    path = tmp_path / "jawiki-pages-articles.xml.bz2"
    path.write_bytes(bz2.compress(DUMP.encode()))
    assert list(embeddings.corpus_lines(path)) == ["家が燃えること。"]
    path.write_bytes(bz2.compress(DUMP.encode()[:150]))
    with pytest.raises(ModelError, match="not a whole Wikipedia dump"):
        list(embeddings.corpus_lines(path))


def test_chive_comes_with_ginza_and_knows_which_words_are_alike():
    vectors = embeddings.chive()
    fire, blaze, curry = (vector(vectors, word) for word in ("火事", "火災", "カレー"))
    assert torch.cosine_similarity(fire, blaze, 0) > torch.cosine_similarity(fire, curry, 0) + 0.3
