"""Fits the grouping's network to the starter's stories.

python -m classifier.training.grouping BACKGROUND.jsonl.gz [--out FILE] [--width N]

The examples are the choices that come up as evenings are sorted: first by the truth, then by the
network so far, so that it learns to carry on from its own mistakes.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from classifier.grouping.clues import Clues
from classifier.grouping.features import CIRCUMSTANCES, Context, Statistics, features
from classifier.grouping.guesses import ANSWERS
from classifier.grouping.network import WEIGHTS, Network
from classifier.grouping.profile import Profile
from classifier.grouping.sorter import Sorter
from classifier.scorer import Scorer
from classifier.training.evenings import Evening, Story, compose, judged, read_stories

BACKGROUND_POSTS = 40_000
ROUNDS, EVENINGS = 3, 100
WIDTH = 24
EPOCHS, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 20, 1024, 0.01, 5e-5
SMOOTHING = 0.005  # added to the share of each topic
COMMON_FROM = 4  # stories that have the word
OVERLOOKED = 0.3  # of right choices in the first round, which leaves stories in pieces to merge


class RecordingSorter(Sorter):
    """Keeps each choice, labelled with the share of its pairs of posts that are of one story."""

    def __init__(self, network: Network, rng: random.Random) -> None:
        super().__init__([], network)
        self.rng = rng
        self.features: list[np.ndarray] = []
        self.labels: list[float] = []
        self.stories: defaultdict[Profile, Counter[int]] = defaultdict(Counter)
        self._story = 0

    def sort(self, evening: Evening) -> None:
        for clues, self._story in evening:
            self.place(clues)

    def chances(self, one: Profile, others: Sequence[Profile], context: Context) -> Iterable[float]:
        ours = self._stories_of(one)
        labels = [
            sum(n * self.stories[other][story] for story, n in ours.items())
            / (one.posts * other.posts)
            for other in others
        ]
        self.labels += labels
        self.features.append(features(one, others, context, self.network.statistics))
        if self.network.layers:
            return self.network.chances(self.features[-1]).tolist()
        return [label * (0.2 if self.rng.random() < OVERLOOKED else 1) for label in labels]

    def absorb(self, home: Profile, other: Profile) -> None:
        self.stories[home] += self._stories_of(other)
        super().absorb(home, other)

    def _stories_of(self, profile: Profile) -> Counter[int]:
        """One that is no incident is the post in hand."""
        return self.stories.get(profile) or Counter([self._story])


def fit(stories: Sequence[Story], strays: Sequence[Clues], width: int = WIDTH) -> Network:
    """A width of 0 gives a logistic regression."""
    rng = random.Random(0)
    torch.manual_seed(0)
    network = Network(count_statistics(stories), [])
    inputs, labels = [], []
    for _ in range(ROUNDS):
        for _ in range(EVENINGS):
            sorter = RecordingSorter(network, rng)
            sorter.sort(compose(stories, strays, rng))
            inputs += sorter.features
            labels += sorter.labels
        network = Network(network.statistics, _train(np.vstack(inputs), np.array(labels), width))
    return network


def count_statistics(stories: Sequence[Story]) -> Statistics:
    posts = [post for story in stories for post in story.posts]
    totals = dict.fromkeys(ANSWERS["topic"], SMOOTHING * len(posts))
    for post in posts:
        for topic, chance in post.topics:
            totals[topic] += chance
    holders = Counter(w for story in stories for w in {w for p in story.posts for w in p.words})
    return Statistics(
        {topic: round(total / len(posts), 4) for topic, total in totals.items()},
        frozenset(w for w, count in holders.items() if count >= COMMON_FROM and len(w) > 1),
    )


def _train(
    inputs: np.ndarray, labels: np.ndarray, width: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    mean, scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.25)
    x, y = torch.tensor((inputs - mean) / scale).float(), torch.tensor(labels).float()
    hidden = [nn.Linear(x.shape[1], width), nn.Tanh()] if width else []
    model = nn.Sequential(*hidden, nn.Linear(width or x.shape[1], 1))
    layers = [layer for layer in model if isinstance(layer, nn.Linear)]
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(x)).split(BATCH_SIZE):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(
                model(x[batch])[:, 0], y[batch]
            ).backward()
            optimiser.step()
            with torch.no_grad():  # evidence may only ever count in favour
                layers[0].weight[:, CIRCUMSTANCES:].clamp_(min=0)
                for layer in layers[1:]:
                    layer.weight.clamp_(min=0)
        schedule.step()
    (weights, biases), *rest = [
        (layer.weight.detach().double().numpy().T, layer.bias.detach().double().numpy())
        for layer in layers
    ]
    # The scaling is folded into the first layer.
    return [(weights / scale[:, None], biases - (mean / scale) @ weights), *rest]


def read_strays(path: Path, scorer: Scorer) -> list[Clues]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    sample = random.Random(0).sample(texts, min(BACKGROUND_POSTS, len(texts)))
    return list(filter(None, judged(sample, scorer)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("background", type=Path, help="ordinary posts, as gzipped JSON Lines")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--width", type=int, default=WIDTH, help="0 is a logistic regression")
    options = parser.parse_args()
    scorer = Scorer.load()
    stories, strays = read_stories(scorer), read_strays(options.background, scorer)
    fit(stories, strays, options.width).save(options.out)
    print(f"Fitted to {len(stories)} stories among {len(strays)} strays: {options.out}")


if __name__ == "__main__":
    main()
