"""Fits the grouping's guesses to the starter's corpus and its written evenings.

python -m classifier.training.guesses
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file

from classifier import starter
from classifier.grouping import guesses
from classifier.grouping.subjects import GROUPED_AS
from classifier.labels import Example, Importance, Subject, Verdict
from classifier.models.gate import Gate, GateConfig
from classifier.models.inputs import NetworkInput
from classifier.starter.examples import StoryRow, base_corpus, grave_cases, hard_cases, story_rows
from classifier.text.normalise import readable
from classifier.training.loop import TrainingSchedule, fit
from classifier.training.progress import silent

PLACE_ROLES = starter.FOLDER / "place-roles.txt"
REPLIES = starter.FOLDER / "replies.tsv"  # ★ stands for what a reply repeats of its parent
SCHEDULE = TrainingSchedule(12, 256, 0.04, anneal=True, epsilon=3e-3)
LEAST_BATCHES = 50  # in an epoch
DROPOUT = 0.5
CORPUS_RATE = 0.4  # its posts are plainer than the evenings', and have no story behind them

# A text, the answers that may be right, and the chance that it comes up in an epoch.
Case = tuple[str, Collection[str], float]


def fit_guesses(
    rows: Sequence[StoryRow], corpus: Iterable[Example]
) -> dict[str, NDArray[np.float16]]:
    told = [row for row in rows if row["verdict"] != Verdict.NOISE]
    cases: dict[str, list[Case]] = {
        "topic": [*story_topics(told), *own_topics(corpus)],
        "place": list(place_roles(PLACE_ROLES.read_text(encoding="utf-8").splitlines())),
        "reply": [
            (readable(text).text, [answer], 1)
            for answer, text in map(str.split, REPLIES.read_text(encoding="utf-8").splitlines())
        ],
    }
    weights = {}
    for question, answers in guesses.ANSWERS.items():
        gate = train(cases[question], answers)
        table = gate.table.weight @ gate.classifier.weight.T
        weights[f"{question}/table"] = table.detach().half().numpy()
        weights[f"{question}/biases"] = gate.classifier.bias.detach().half().numpy()
    return weights


def story_topics(rows: Iterable[StoryRow]) -> Iterator[Case]:
    """Each post with the topic of its whole story, which is what most of its posts report."""
    for _, members in groupby(rows, itemgetter("story")):
        story = list(members)
        votes = Counter(row["subject"] for row in story if row["subject"] != Subject.UNEXPLAINED)
        subject = max(votes, key=votes.__getitem__, default="")
        is_news = sum(int(row["importance"]) >= Importance.NEWS.grade for row in story) > 1
        topic = guesses.topics_of(GROUPED_AS.get(subject, subject))[is_news]
        yield from ((readable(row["text"]).text, [topic], 1) for row in story)


def own_topics(corpus: Iterable[Example]) -> Iterator[Case]:
    """A notable post may be of a story of either size."""
    for example in corpus:
        if example.subject and example.subject != Subject.UNEXPLAINED and example.importance:
            small, news = guesses.topics_of(GROUPED_AS.get(example.subject, example.subject))
            topics = {Importance.ROUTINE: [small], Importance.NOTABLE: [small, news]}
            yield readable(example.text).text, topics.get(example.importance, [news]), CORPUS_RATE


def place_roles(lines: Iterable[str]) -> Iterator[Case]:
    """★ stands for a name of the scene, ☆ for another place's, and ◇ for one with no label."""
    for line in lines:
        text = readable(line).text
        unmarked = re.sub("[★◇]", guesses.OTHER_NAME, text)
        for at, character in enumerate(text):
            if role := {"★": "scene", "☆": "elsewhere"}.get(character):
                yield guesses.surroundings(unmarked[:at], unmarked[at + 1 :]), [role], 1


def train(cases: Sequence[Case], answers: Sequence[str]) -> Gate:
    torch.manual_seed(0)
    width = len(answers)
    gate = Gate(GateConfig(guesses.BITS, guesses.LONGEST, max(width, 8), width, DROPOUT))
    posts = [NetworkInput(text) for text, _, _ in cases]
    wrong = torch.tensor([[answer not in right for answer in answers] for _, right, _ in cases])

    def loss_of(batch: list[int]) -> torch.Tensor:
        chances = gate.read([posts[index] for index in batch]).logits.log_softmax(1)
        return -chances.masked_fill(wrong[batch].to(chances.device), -torch.inf).logsumexp(1).mean()

    fit(
        gate,
        loss_of,
        lambda rng: [index for index, case in enumerate(cases) if rng.random() < case[2]],
        replace(SCHEDULE, batch=min(SCHEDULE.batch, len(cases) // LEAST_BATCHES)),
        lengths=None,
        seed=0,
        stage="guesses",
        listener=silent,
    )
    return gate


def main() -> None:
    corpus = [*base_corpus(), *hard_cases(), *grave_cases()]
    save_file(fit_guesses(story_rows(starter.EVENINGS), corpus), guesses.WEIGHTS)


if __name__ == "__main__":
    main()
