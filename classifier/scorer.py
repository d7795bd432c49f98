"""The classifier's entry point: texts and a lexicon in, one Judgement each out."""

import os
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple, Self

from classifier import starter
from classifier.inference import Details, Inference, Prediction
from classifier.judgement import Judgement, PhraseSpan
from classifier.model import Model
from classifier.models.inputs import WINDOW, Flags, NetworkInput, mask_titles
from classifier.priority import is_plain_noise, priority
from classifier.signals.hypothesis import HypothesisRule, is_hypothetical
from classifier.signals.lexicon import Lexicon, starter_lexicon
from classifier.signals.parsers import DEFAULT_PARSER
from classifier.text.normalise import Normalised, readable

POSTS_AT_A_TIME = 2048
WINDOW_OVERLAP = 60
# Parsing is slow, so it is skipped where the hypothesis flag would move the score less than this.
NOTICEABLE = 0.02


class _Result(NamedTuple):
    """What one model makes of one post. The defaults are for a post with nothing to read."""

    prediction: Prediction = Prediction()
    attention: tuple[float, ...] | None = None
    hypothesis: bool = False
    expected_worth: float = 1.0
    details: Details = Details()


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
        threshold = self.card.threshold
        phrases = [lexicon.find_phrases(text) for text in texts]
        results = graded = self._read(texts, phrases, lexicon, forced, explain)
        plain = [
            is_plain_noise(r.prediction.score, r.prediction.relay_chance, threshold)
            for r in results
        ]
        if not self.card.heads:
            wanted = [explain or not noise for noise in plain]
            graded = _starter_scorer(self.parser)._read(texts, phrases, lexicon, wanted, False)
        judgements = []
        for result, grading, noise, spans in zip(results, graded, plain, phrases, strict=True):
            score, verdict, category, relay_chance, disagreement = result.prediction
            details = grading.details
            if noise and details.importance:
                details = Details(denies=details.denies)
            judgements.append(
                Judgement(
                    score,
                    score >= threshold,
                    verdict,
                    category,
                    result.attention,
                    spans,
                    result.hypothesis,
                    disagreement,
                    *details,
                    priority(score, relay_chance, grading.expected_worth, threshold),
                )
            )
        return judgements

    def _read(
        self,
        texts: Sequence[str],
        phrases: Sequence[Sequence[PhraseSpan]],
        lexicon: Lexicon,
        forced: Sequence[bool],
        explain: bool,
    ) -> list[_Result]:
        marks = self.card.marks_titles
        normalised = list(map(readable, map(mask_titles, texts, phrases) if marks else texts))
        make_input = NetworkInput.with_mark if marks else NetworkInput
        # Nearly every post is one window. A longer one is judged by its best.
        windows = [(post, start) for post, n in enumerate(normalised) for start in _starts(n.text)]
        inference = Inference(
            self._quick,
            [
                make_input(normalised[post].text[start : start + WINDOW], Flags.of(phrases[post]))
                if phrases[post]
                else NetworkInput(normalised[post].text[start : start + WINDOW])
                for post, start in windows
            ],
            [
                forced[post] or bool(lexicon.incident_spans(normalised[post].text))
                for post, _ in windows
            ],
        )

        posts = [post for post, _ in windows]
        to_parse = range(len(texts)) if explain else self._worth_parsing(inference, posts)
        answers = is_hypothetical(
            [texts[post] for post in to_parse], lexicon, rule=self.rule, parser=self.parser
        )
        hypothetical = {post for post, answer in zip(to_parse, answers, strict=True) if answer}
        inference.set_hypothesis([i for i, post in enumerate(posts) if post in hypothetical])

        details = inference.details() if self.card.heads else {}
        worths = inference.expected_worths() if self.card.heads else [1.0] * len(windows)
        results, no_details = [_Result()] * len(texts), Details()
        for index, ((post, start), prediction) in enumerate(
            zip(windows, inference.predictions(), strict=True)
        ):
            if start == 0 or prediction.score > results[post].prediction.score:
                results[post] = _Result(
                    prediction,
                    _on_source(inference.attention(index), start, normalised[post]),
                    post in hypothetical,
                    worths[index],
                    details.get(index, no_details),
                )
        return results

    def _worth_parsing(self, inference: Inference, posts: list[int]) -> list[int]:
        """The posts whose result depends on whether they are hypothetical."""
        threshold, candidates = self.card.threshold, inference.in_full
        scores = inference.scores_without_and_with_hypothesis(candidates)
        return sorted(
            {
                posts[index]
                for index, (plain, flagged) in zip(candidates, scores, strict=True)
                if abs(plain - flagged) >= NOTICEABLE
                or (plain < threshold) != (flagged < threshold)
            }
        )


@cache
def _starter_scorer(parser: str) -> Scorer:
    """Supplies the finer heads for a model that lacks them."""
    return Scorer.load(parser=parser)


def _starts(text: str) -> range:
    if len(text) <= WINDOW:
        return range(1 if text else 0)
    return range(0, len(text) - WINDOW_OVERLAP, WINDOW - WINDOW_OVERLAP)


def _on_source(
    weights: list[float] | None, start: int, normalised: Normalised
) -> tuple[float, ...] | None:
    """A window's attention weights, on the code points of the text as written."""
    if weights is None:
        return None
    length = min(len(normalised.text) - start, WINDOW)
    if len(weights) > length:  # the title mark in front is not in the text
        weights = [weight + weights[0] / length for weight in weights[1:]]
    after = len(normalised.text) - start - length
    return normalised.spread([0.0] * start + weights + [0.0] * after)
