"""The one door to the classifier: texts and a lexicon in, one Judgement each out."""

import os
from collections.abc import Collection, Sequence
from typing import Self

from classifier import starter
from classifier.inference import Inference, Prediction
from classifier.judgement import Judgement
from classifier.labels import Verdict
from classifier.model import Model
from classifier.models.inputs import WINDOW, Flags, NetworkInput
from classifier.signals.hypothesis import HypothesisRule, is_hypothetical, needs_parse
from classifier.signals.lexicon import Lexicon, starter_lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.text.normalise import Normalised, readable

POSTS_AT_A_TIME = 2048
WINDOW_OVERLAP = 60
# Parsing is slow, so it is skipped where the hypothesis flag would move the score less than this.
NOTICEABLE = 0.02
NOTHING_TO_READ = Prediction(score=0.0, verdict=Verdict.NOISE, category=None, disagreement=0.0)


class Scorer:
    def __init__(self, model: Model, parser: str = DEFAULT_PARSER) -> None:
        self.model, self.card, self.parser = model, model.card, parser
        self.rule = HypothesisRule(model.card.hypothesis_rule)
        self._quick = model.quickened()

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str] = starter.MODEL, parser: str = DEFAULT_PARSER
    ) -> Self:
        return cls(Model.load(folder), parser)

    def score(
        self,
        texts: Sequence[str],
        lexicon: Lexicon | None = None,
        *,
        explain: bool = False,
        in_full: Collection[int] = (),
    ) -> list[Judgement]:
        """Judge each text.

        Those at the indexes `in_full` skip the gate, as does any with an incident word.
        `explain` skips every short cut for all.
        """
        lexicon, in_full = lexicon or starter_lexicon(), set(in_full)
        judgements = []
        for first in range(0, len(texts), POSTS_AT_A_TIME):
            batch = texts[first : first + POSTS_AT_A_TIME]
            forced = [explain or first + index in in_full for index in range(len(batch))]
            judgements += self._score_batch(batch, lexicon, forced, explain)
        return judgements

    def _score_batch(
        self, texts: Sequence[str], lexicon: Lexicon, forced: list[bool], explain: bool
    ) -> list[Judgement]:
        normalised = [readable(text) for text in texts]
        phrases = [lexicon.find_phrases(text) for text in texts]
        # Nearly every post is one window. A longer one is judged by its best.
        windows = [(post, start) for post, n in enumerate(normalised) for start in _starts(n.text)]
        reading = Inference(
            self._quick,
            [
                NetworkInput(normalised[post].text[start : start + WINDOW], Flags.of(phrases[post]))
                for post, start in windows
            ],
            [
                forced[post] or bool(lexicon.incident_spans(normalised[post].text))
                for post, _ in windows
            ],
        )

        posts = [post for post, _ in windows]
        to_parse = (
            range(len(texts)) if explain else self._worth_parsing(reading, posts, texts, lexicon)
        )
        answers = is_hypothetical(
            [texts[post] for post in to_parse], lexicon, rule=self.rule, parser=self.parser
        )
        hypothetical = {post for post, answer in zip(to_parse, answers, strict=True) if answer}
        reading.suppose([index for index, post in enumerate(posts) if post in hypothetical])

        opinions = [NOTHING_TO_READ] * len(texts)
        attention: list[tuple[float, ...] | None] = [None] * len(texts)
        for index, ((post, start), opinion) in enumerate(
            zip(windows, reading.opinions(), strict=True)
        ):
            if start == 0 or opinion.score > opinions[post].score:
                opinions[post] = opinion
                attention[post] = _on_source(reading.attention(index), start, normalised[post])
        return [
            Judgement(
                score=opinion.score,
                lead=opinion.score >= self.card.threshold,
                verdict=opinion.verdict,
                category=opinion.category,
                attention=attention[post],
                phrases=phrases[post],
                hypothesis=post in hypothetical,
                disagreement=opinion.disagreement,
            )
            for post, opinion in enumerate(opinions)
        ]

    def _worth_parsing(
        self, reading: Inference, posts: list[int], texts: Sequence[str], lexicon: Lexicon
    ) -> list[int]:
        """The posts whose result depends on whether they are hypothetical."""
        threshold = self.card.threshold
        doubtful = [
            i for i in reading.in_full if needs_parse(texts[posts[i]], lexicon, rule=self.rule)
        ]
        return sorted(
            {
                posts[index]
                for index, (plain, supposed) in zip(
                    doubtful, reading.either_way(doubtful), strict=True
                )
                if abs(plain - supposed) >= NOTICEABLE
                or (plain < threshold) != (supposed < threshold)
            }
        )


def _starts(text: str) -> range:
    if len(text) <= WINDOW:
        return range(1 if text else 0)
    return range(0, len(text) - WINDOW_OVERLAP, WINDOW - WINDOW_OVERLAP)


def _on_source(
    weights: list[float] | None, start: int, normalised: Normalised
) -> tuple[float, ...] | None:
    if weights is None:
        return None
    after = len(normalised.text) - start - len(weights)
    return normalised.spread([0.0] * start + weights + [0.0] * after)
