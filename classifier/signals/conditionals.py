"""Finds the sentences that hold both an incident word and a conditional, without parsing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.signals.lexicon import Lexicon
from classifier.text.tokens import Morpheme, tokenise

MAX_SENTENCE = 300  # characters; a longer run without a full stop is read in pieces

_SENTENCE = re.compile(rf"[^。!? ][^。!?]{{0,{MAX_SENTENCE - 1}}}[。!?]?")
_MAYBE_CONDITIONAL = re.compile(
    r"[ただな]ら|[えけげせてねべめれ]ば|[うくぐすつぬぶむるいだ]と|場合|[りきけ]ゃ"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    offset: int  # into the post; the spans and tokens below count from here
    incident_spans: list[tuple[int, int]]
    tokens: list[Morpheme]
    conditionals: list[Morpheme]


def _is_conditional(token: Morpheme) -> bool:
    if token.pos[:2] == ("助詞", "接続助詞"):
        return token.surface in ("ば", "と")
    if token.form == "仮定形":  # 燃えれ is one too, but there the ば that follows stands for it
        return token.surface.endswith(("たら", "だら", "なら", "ゃ"))
    return token.surface == "場合"


def candidate_sentences(post: str, lexicon: Lexicon) -> Iterator[Sentence]:
    """`post` is normalised."""
    if not lexicon.incident_spans(post):
        return
    for match in _SENTENCE.finditer(post):
        sentence = match[0]
        if (spans := lexicon.incident_spans(sentence)) and _MAYBE_CONDITIONAL.search(sentence):
            tokens = tokenise(sentence)
            if conditionals := [token for token in tokens if _is_conditional(token)]:
                yield Sentence(sentence, match.start(), spans, tokens, conditionals)
