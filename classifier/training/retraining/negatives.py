"""Which of a desk's unreviewed posts may be taken for noise."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from classifier.judgement import Judgement
from classifier.labels import Verdict
from classifier.models.inputs import WINDOW
from classifier.text.normalise import readable

DOUBT = 0.1  # a score of this share of the threshold is too close to call
FOLDS = 3
FEWEST_POSTS = 2 * FOLDS
# A post is left alone if it is more like the desk's leads than this share of those leads are.
LEAST_TYPICAL = 0.1


def plainly_ordinary(
    texts: Sequence[str], judgements: Sequence[Judgement], threshold: float, leads: Sequence[str]
) -> list[str]:
    """Those that look like a lead neither to the model nor beside the desk's own `leads`."""
    plain = [
        text
        for text, judgement in zip(texts, judgements, strict=True)
        if judgement.score < DOUBT * threshold and judgement.verdict == Verdict.NOISE
    ]
    if min(len(plain), len(leads)) < FEWEST_POSTS:
        return plain
    similarity = _similarity(leads, plain)
    cut = np.quantile(similarity[: len(leads)], LEAST_TYPICAL)
    # Leads that have nothing in common must not rule out the whole stream.
    cut = max(cut, np.median(similarity[len(leads) :]))
    return [text for text, like in zip(plain, similarity[len(leads) :], strict=True) if like <= cut]


def _similarity(leads: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """The model cannot point out a kind of lead that it has yet to learn, so n-grams do."""
    texts = [f" {readable(text).text[:WINDOW]} " for text in (*leads, *others)]
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(texts)
    return cross_val_predict(
        LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0),
        ngrams,
        np.arange(len(texts)) < len(leads),
        cv=FOLDS,
        method="decision_function",
    )
