"""Judging many texts while a listener watches."""

from collections.abc import Sequence

from classifier.judgement import Judgement
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.training.progress import Listener, Step

_TEXTS_PER_STEP = 500


def score_with_progress(
    scorer: Scorer, texts: Sequence[str], lexicon: Lexicon | None, stage: str, listener: Listener
) -> list[Judgement]:
    judgements: list[Judgement] = []
    for first in range(0, len(texts), _TEXTS_PER_STEP):
        judgements += scorer.score(texts[first : first + _TEXTS_PER_STEP], lexicon)
        listener(Step(stage, len(judgements), len(texts)))
    return judgements
