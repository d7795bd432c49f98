"""Texts to network inputs for training, with every flag worked out."""

from collections.abc import Sequence

from classifier.models.inputs import WINDOW, Flags, NetworkInput, mask_titles
from classifier.signals.hypothesis import HypothesisRule, is_hypothetical
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.text.normalise import readable
from classifier.training.progress import Listener, Step, silent

_TEXTS_PER_STEP = 1000


def network_inputs(
    texts: Sequence[str],
    lexicon: Lexicon,
    *,
    marks_titles: bool = False,
    rule: HypothesisRule = HypothesisRule.SUPPOSITION,
    parser: str = DEFAULT_PARSER,
    stage: str = "finding phrases and suppositions",
    listener: Listener = silent,
) -> list[NetworkInput]:
    posts: list[NetworkInput] = []
    make_input = NetworkInput.with_mark if marks_titles else NetworkInput
    for first in range(0, len(texts), _TEXTS_PER_STEP):
        batch = texts[first : first + _TEXTS_PER_STEP]
        hypotheses = is_hypothetical(batch, lexicon, rule=rule, parser=parser)
        for text, hypothesis in zip(batch, hypotheses, strict=True):
            phrases = lexicon.find_phrases(text)
            read = readable(mask_titles(text, phrases) if marks_titles else text).text[:WINDOW]
            posts.append(make_input(read, Flags.of(phrases, hypothesis)))
        listener(Step(stage, len(posts), len(texts)))
    return posts
