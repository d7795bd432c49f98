"""What a model is trained on, and in what proportions."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from classifier.labels import Example, Reason, Verdict
from classifier.models.inputs import NetworkInput
from classifier.training import augmentation
from classifier.training.supervised import LabelledInputs

VARIATIONS = 3


@dataclass(frozen=True)
class TrainingData:
    labelled: Sequence[Example]  # real posts: learnt last, and what the score is calibrated on
    background: Sequence[str] = ()  # ordinary real posts, taken for noise
    mined: Sequence[Example] = ()  # background posts that looked like leads, and were labelled
    corpus: Sequence[Example] = ()  # written posts, learnt first
    held_out: Sequence[Example] = ()  # written posts, only for setting the cutoffs
    hard_cases: Sequence[Example] = ()  # written posts of the kinds that the corpus leaves wrong
    grave_cases: Sequence[Example] = ()  # written posts on rare and grave incidents, and denials
    reminders: Sequence[Example] = ()  # a few written posts, learnt beside the labelled ones
    sentences: Sequence[Example] = ()  # written, and only ever learnt as parts of other leads
    evenings: Sequence[Example] = ()  # written posts that are vague, as most real ones are

    @property
    def examples(self) -> list[Example]:
        """Everything with a label that may be trained on."""
        written = [*self.corpus, *self.hard_cases, *self.grave_cases, *self.reminders]
        return [*self.labelled, *self.mined, *written, *self.evenings]

    def counts(self) -> dict[str, int]:
        return {name: len(posts) for name, posts in vars(self).items()}

    def without(self, texts: set[str]) -> Self:
        return type(self)(
            background=[text for text in self.background if text not in texts],
            **{
                name: [example for example in examples if example.text not in texts]
                for name, examples in vars(self).items()
                if name != "background"
            },
        )


@dataclass(frozen=True)
class Pool:
    """Examples beside their network inputs."""

    examples: Sequence[Example]
    posts: Sequence[NetworkInput]

    def __len__(self) -> int:
        return len(self.examples)

    def __add__(self, other: Self) -> Self:
        return type(self)([*self.examples, *other.examples], [*self.posts, *other.posts])

    def pick(self, indexes: Sequence[int]) -> Self:
        return type(self)([self.examples[i] for i in indexes], [self.posts[i] for i in indexes])

    def where(self, test: Callable[[Example], object]) -> Self:
        return self.pick([i for i, example in enumerate(self.examples) if test(example)])

    def having(self, *verdicts: Verdict) -> Self:
        return self.where(lambda example: example.verdict in verdicts)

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

    def repeated(self, times: float) -> LabelledInputs:
        """Each post comes up so many times an epoch."""
        return LabelledInputs.of(self.posts, self.examples, times)

    def sampled(self, count: float) -> LabelledInputs:
        """A fresh sample of at most so many posts comes up in each epoch."""
        return self.repeated(min(count / max(len(self), 1), 1))

    def augmented(self, times: float, background: Self, seed: int) -> LabelledInputs:
        """As `repeated`, but half of the time in one of a few variations made with `background`."""
        posts = augmentation.with_asides([*self.posts] * VARIATIONS, background.posts, seed)
        return self.repeated(times / 2) + self._variations(posts, times / 2)

    def gapped(self, times: float, seed: int) -> LabelledInputs:
        """As `repeated`, but in one of a few variations that lack some characters."""
        return self._variations(augmentation.with_gaps([*self.posts] * VARIATIONS, seed), times)

    def titled(self, count: float, seed: int) -> LabelledInputs:
        """A sample of so many posts an epoch, each rewritten to hold a listed title."""
        pairs = list(augmentation.with_titles(self.examples, self.posts, seed))
        return Pool([example for example, _ in pairs], [post for _, post in pairs]).sampled(count)

    def conditional(self, count: float, seed: int) -> LabelledInputs:
        """A sample of so many leads an epoch, each followed by one of the hypothetical posts."""
        leads = self.having(Verdict.LEAD)
        conditions = self.where(lambda example: example.reason == Reason.HYPOTHETICAL)
        posts = augmentation.with_conditions(leads.posts, conditions.posts, seed)
        return Pool(leads.examples, posts).sampled(count)

    def extended(self, count: float, insertions: Self, seed: int) -> LabelledInputs:
        """A sample of so many graded leads an epoch, each with one of `insertions` put into it."""
        leads = self._graded_leads()
        leads = random.Random(seed).choices(leads, k=round(count * VARIATIONS)) if leads else []
        pairs = list(augmentation.with_insertions(leads, insertions._graded_leads(), seed))
        return Pool([example for example, _ in pairs], [post for _, post in pairs]).sampled(count)

    def _graded_leads(self) -> list[tuple[Example, NetworkInput]]:
        leads = self.having(Verdict.LEAD).where(lambda example: example.importance)
        return list(zip(leads.examples, leads.posts, strict=True))

    def _variations(self, posts: Sequence[NetworkInput], times: float) -> LabelledInputs:
        return LabelledInputs.of(posts, [*self.examples] * VARIATIONS, times / VARIATIONS)
