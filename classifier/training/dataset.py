"""What a model is trained on, and in what proportions."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from classifier.labels import Example, Verdict
from classifier.models.inputs import NetworkInput
from classifier.training.augmentation import augment, with_gaps
from classifier.training.supervised import LabelledInputs

VARIATIONS = 3


@dataclass(frozen=True)
class TrainingData:
    labelled: Sequence[Example]  # real posts: the last word, and what the score is calibrated on
    background: Sequence[str] = ()  # ordinary real posts, taken for noise
    mined: Sequence[Example] = ()  # background posts that looked like leads, and were read
    corpus: Sequence[Example] = ()  # written posts, learnt first
    held_out: Sequence[Example] = ()  # written posts, only for setting the gate
    hard_cases: Sequence[Example] = ()  # written posts of the kinds that the corpus leaves wrong
    reminders: Sequence[Example] = ()  # a few written posts, learnt beside the labelled ones

    @property
    def examples(self) -> list[Example]:
        """Everything with a label that may be trained on."""
        return [*self.labelled, *self.mined, *self.corpus, *self.hard_cases, *self.reminders]

    def counts(self) -> dict[str, int]:
        return {name: len(posts) for name, posts in vars(self).items()}


@dataclass(frozen=True)
class Pool:
    """Examples beside their evidence."""

    examples: Sequence[Example]
    posts: Sequence[NetworkInput]

    def __len__(self) -> int:
        return len(self.examples)

    def __add__(self, other: Self) -> Self:
        return type(self)([*self.examples, *other.examples], [*self.posts, *other.posts])

    def pick(self, indexes: Sequence[int]) -> Self:
        return type(self)([self.examples[i] for i in indexes], [self.posts[i] for i in indexes])

    def having(self, *verdicts: Verdict) -> Self:
        return self.pick([i for i, e in enumerate(self.examples) if e.verdict in verdicts])

    def split(self, part: int, parts: int) -> tuple[Self, Self]:
        """One of `parts` even shares, and the rest. Copies of a text stay on one side."""
        verdicts = {post.text: e.verdict for post, e in zip(self.posts, self.examples, strict=True)}
        texts = sorted(
            random.Random(0).sample(list(verdicts), len(verdicts)), key=verdicts.__getitem__
        )
        share = set(texts[part::parts])
        inside = [i for i, post in enumerate(self.posts) if post.text in share]
        outside = [i for i, post in enumerate(self.posts) if post.text not in share]
        return self.pick(inside), self.pick(outside)

    def each(self, times: float) -> LabelledInputs:
        """Lessons in which each post comes up so many times an epoch."""
        return LabelledInputs.of(self.posts, self.examples, times)

    def dressed(self, times: float, background: Self, seed: int) -> LabelledInputs:
        """As `each`, but half of the time in one of a few variations made with `background`."""
        lessons = self.each(times / 2)
        for number in range(VARIATIONS):
            posts = augment(self.posts, background.posts, seed + number)
            lessons += LabelledInputs.of(posts, self.examples, times / 2 / VARIATIONS)
        return lessons

    def gapped(self, times: float, seed: int) -> LabelledInputs:
        """As `each`, but in one of a few variations that lack some characters."""
        posts = with_gaps([*self.posts] * VARIATIONS, seed)
        return LabelledInputs.of(posts, [*self.examples] * VARIATIONS, times / VARIATIONS)

    def up_to(self, count: float) -> LabelledInputs:
        """Lessons in which a fresh sample of so many posts comes up in each epoch."""
        return self.each(min(count / max(len(self), 1), 1))
