"""One run from start to end. It imports PyTorch, so only the run's own process imports this."""

import logging
from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction

from classifier.card import ModelError
from classifier.labels import Verdict, without_relays
from classifier.model import Model
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import ParserUnavailableError
from classifier.starter import examples as starter
from classifier.training.progress import Step
from classifier.training.retraining.budget import COSTS
from classifier.training.retraining.comparing import EvaluationSet, ModelScores, compare
from classifier.training.retraining.learning import Retraining
from classifier.training.retraining.split import split_posts
from classifier.training.retraining.stages import Stage
from classifier.training.scoring import score_with_progress
from newsroom.db.bulk import insert_new
from newsroom.posts.models import Post
from newsroom.rules.rulebook import load_rulebook
from newsroom.training import dataset, runs
from newsroom.training.models import Run, Schedule, Trial
from newsroom.training.run_progress import ProgressReporter, RunEnded
from newsroom.versions.activation import current_activation, promote
from newsroom.versions.active import ActiveModel
from newsroom.versions.models import Version
from newsroom.versions.storage import store_version

STREAM_SAMPLE = 25_000
STREAM_HELD_OUT_ONE_IN = 4
MAX_HELD_OUT = 4_000  # verdicts, the latest
MAX_UNUSED_CANDIDATES = 5  # of the scheduled runs' candidates that were never promoted

logger = logging.getLogger(__name__)


def execute_run(id: int) -> None:
    try:
        if run := runs.running(id).first():
            _train_and_compare(run)
    except RunEnded:
        pass
    except (ModelError, ParserUnavailableError) as error:
        runs.fail(id, str(error))
    except Exception as error:
        logger.exception("Run %s failed", id)
        runs.fail(id, f"{type(error).__name__}: {error}")


def _train_and_compare(run: Run) -> None:
    current = current_activation()
    base = current.version
    runs.running(run.pk).update(base=base)
    active = ActiveModel(base.name, current.threshold, base.pk).load()
    rulebook, corpus = load_rulebook(), starter.corpus()

    cases = dataset.labelled_posts()
    learnt_keys: set[Hashable] = set().union(*dataset.event_keys(base.learnt).values())
    split = split_posts(cases, learnt_keys, {example.text for example in corpus})
    held_out = [c for c in split.held_out if c.example.verdict != Verdict.RELAY][-MAX_HELD_OUT:]
    reviewed = {key for case in cases for key in case.ties}
    stream = list(dataset.stream_sample(STREAM_SAMPLE, run.seed + run.pk, reviewed).items())
    cut = len(stream) // STREAM_HELD_OUT_ONE_IN
    held_out_stream = dict(stream[:cut])
    evaluation = EvaluationSet(
        [case.example for case in held_out],
        without_relays(starter.held_out()),
        list(held_out_stream.values()),
    )

    reporter = ProgressReporter(run.pk)
    texts = [text for _, text in stream[cut:]]
    retraining = Retraining(
        active, split, texts, corpus, rulebook.lexicon, run.preset, run.seed, reporter
    )
    if plan := retraining.plan():
        reporter.plan = plan | {Stage.COMPARING: COSTS[Stage.COMPARING] * len(evaluation.texts)}
    model = retraining.run(f"run-{run.pk}")
    desk = {"run": run.pk, "rules_revision": rulebook.revision, "held_out": len(held_out)}
    model = replace(model, card=replace(model.card, provenance=model.card.provenance | desk))

    with TemporaryDirectory(prefix="hinomi-") as scratch:
        model.save(folder := Path(scratch, "model"))
        # What is compared is what workers will load, rounding included.
        candidate = Scorer(Model.load(folder), active.parser)
        before, after = _score([active, candidate], evaluation.texts, rulebook.lexicon, reporter)
        comparison = compare(evaluation, before, after)
        with transaction.atomic():
            learnt = {*base.learnt, *(case.id for case in split.taught)}
            version = store_version(folder, Version.Origin.TRAINED, learnt)
            results = {"outcome": asdict(comparison), "curves": reporter.curves(), "progress": 1}
            if not runs.end(runs.running(run.pk), Run.State.DONE, candidate=version, **results):
                raise RunEnded
            posts = [(case.id, case.example.verdict.value) for case in held_out]
            posts += [(0, "")] * len(evaluation.starter) + [(id, "") for id in held_out_stream]
            _save_trials(run, posts, before, after)
            if run.scheduled:
                _promote_and_prune(run, version, base, no_worse=not comparison.objections)


def _score(
    scorers: Sequence[Scorer], texts: Sequence[str], lexicon: Lexicon, reporter: ProgressReporter
) -> list[ModelScores]:
    """Score the texts with each model, and report it all as one stage."""
    results: list[ModelScores] = []

    def listener(step: Step) -> None:
        done = len(results) * step.total + step.done
        reporter(replace(step, done=done, total=len(scorers) * step.total))

    for scorer in scorers:
        judgements = score_with_progress(scorer, texts, lexicon, Stage.COMPARING, listener)
        results.append(ModelScores.of(judgements, scorer.card.threshold))
    return results


def _save_trials(
    run: Run, posts: list[tuple[int, str]], active: ModelScores, candidate: ModelScores
) -> None:
    """`posts` has an id and a verdict for each score. The starter's posts have the id 0."""
    trials = {}
    for (id, verdict), before, after in zip(posts, active.scores, candidate.scores, strict=True):
        differs = (before >= active.threshold) != (after >= candidate.threshold)
        if differs or verdict:
            scores = {"active_score": before, "candidate_score": after}
            trials[id] = {
                "run": run.pk,
                "post": id,
                "verdict": verdict,
                "differs": differs,
            } | scores
    # Some may have been deleted while the run went on.
    present = Post.objects.present().filter(id__in=list(trials)).values_list("id", flat=True)
    insert_new(Trial, [trials[id] for id in present])


def _promote_and_prune(run: Run, candidate: Version, base: Version, *, no_worse: bool) -> None:
    wanted = no_worse and Schedule.objects.filter(promotes=True).exists()
    if wanted and promote(candidate, over=base):
        Run.objects.filter(id=run.pk).update(promoted=True)
    unused = Version.objects.filter(run__scheduled=True, activations=None).order_by("-id")
    for version in unused[MAX_UNUSED_CANDIDATES:]:
        version.delete()
