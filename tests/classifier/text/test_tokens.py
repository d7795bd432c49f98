from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.normalise import readable
from classifier.text.tokens import lemmatise, tokenise, words


def test_a_token_has_its_lemma_part_of_speech_and_place():
    *_, burn, conditional = tokenise("家が 燃えたら")
    assert (burn.surface, burn.lemma, burn.pos[0]) == ("燃え", "燃える", "動詞")
    assert (burn.start, burn.end) == (3, 5)
    assert conditional.form == "仮定形"


def test_a_loanword_loses_its_gloss_and_an_unknown_word_is_its_own_lemma():
    loanword, unknown = tokenise("サイレン xyzzy")
    assert (loanword.lemma, loanword.known) == ("サイレン", True)
    assert (unknown.lemma, unknown.known, unknown.form) == ("xyzzy", False, "")


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from('火事だった燃えるカー a1,"\x00\n') | st.characters()))
def test_tokens_cover_the_text_and_agree_with_the_quick_ways(source):
    text = readable(source).text
    tokens = tokenise(text)
    assert [text[token.start : token.end] for token in tokens] == words(text)
    assert "".join(words(text)) == text.replace(" ", "")
    spaced, lemmas = lemmatise(text)
    assert list(accumulate(map(len, spaced))) == [token.end for token in tokens]
    assert [lemma or word.lstrip() for word, lemma in zip(spaced, lemmas, strict=True)] == [
        token.lemma for token in tokens
    ]


def test_threads_do_not_disturb_each_other():
    texts = ["駅前のビルが燃えている" * 30, "電車が止まったら歩く" * 30] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenise, texts)) == [tokenise(text) for text in texts]
