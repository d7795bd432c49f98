import random

import pytest
from django.core.management.color import no_style
from django.db import connection

from classifier.labels import Example, Verdict
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.training import runs
from newsroom.training.models import Run


@pytest.fixture
def review(make_post, editor):
    def reviewed(text, verdict, **fields):
        post = make_post(text, **fields)
        give_verdict(post, editor, verdict)
        return post

    return reviewed


@pytest.fixture
def teach_bears(review, make_post):
    """Verdicts on a kind of lead that the tiny starter does not know, and a little stream."""
    # Ids choose the held-out posts, and PostgreSQL does not roll back those of earlier tests.
    for statement in connection.ops.sequence_reset_sql(no_style(), [Post]):
        connection.cursor().execute(statement)

    def teach(count=90, shuffled=False):
        texts = [f"{n}{words}" for n in range(count) for words in ("丁目に熊", "時に起きた")]
        verdicts = ["lead", "noise"] * count
        if shuffled:
            random.Random(0).shuffle(verdicts)
        for text, verdict in zip(texts, verdicts, strict=True):
            review(text, verdict)
        for number in range(40):
            make_post(f"おはよう{number}")

    return teach


@pytest.fixture
def run_here(tiny_starter, monkeypatch):
    """Does the training worker's job in this process."""
    from newsroom.training.run_process import execute_run

    corpus = [Example("火事だ", Verdict.LEAD), Example("おはよう", Verdict.NOISE)]
    monkeypatch.setattr("classifier.starter.examples.corpus", lambda: corpus * 100)
    monkeypatch.setattr("classifier.starter.examples.held_out", lambda: corpus)

    def run():
        execute_run(id := runs.claim_run().ids[0])
        return Run.objects.get(id=id)

    return run
