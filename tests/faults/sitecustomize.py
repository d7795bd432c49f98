"""On a desk's PYTHONPATH: makes its jobs fail on items that are marked for it."""

import ctypes
import os
import sys
import threading
import time
from importlib import import_module
from pathlib import Path


def fail_on(target, text_of):
    """`target` raises on "poison:NAME" and segfaults on "segfault:NAME", NAME being its own."""
    module, _, path = target.partition(":")
    *parents, name = path.split(".")
    owner = import_module(f"newsroom.{module}")
    for parent in parents:
        owner = getattr(owner, parent)
    real = getattr(owner, name)

    def failing(*arguments, **options):
        text = str(text_of(*arguments))
        if f"segfault:{name}" in text:
            ctypes.string_at(0)
        if f"poison:{name}" in text:
            raise ValueError("poisoned")
        return real(*arguments, **options)

    setattr(owner, name, failing)


def texts(**filters):
    from newsroom.posts.models import Post

    return list(Post.objects.filter(**filters).values_list("text", flat=True))


def hold_scoring_once(marker):
    from newsroom.scoring import batches

    save = batches.save_findings

    def hold(*arguments):
        if not marker.exists():
            marker.touch()
            threading.Event().wait()
        save(*arguments)

    batches.save_findings = hold


def install():
    if marker := os.environ.get("HOLD_SCORING_ONCE"):
        hold_scoring_once(Path(marker))
        return
    fail_on("scoring.judge:Judge.judge", lambda _, texts, *__: texts)
    fail_on("incidents.grouping:_group", lambda ids: texts(id__in=ids))
    fail_on("alerts.checking:_rule_matches", lambda ids: texts(report__incident__in=ids))
    fail_on("alerts.dispatch:_compose", lambda delivery: delivery.destination.name)
    fail_on("sources.live.buffer:apply_events", lambda events: events)
    fail_on("sources.uploads.importer:_import", lambda upload, _: upload.name)
    fail_on("rules.rescoring:_affected", lambda changes, _: [each.edits for each in changes])
    fail_on("ops.retention:_delete", lambda _, ids: texts(id__in=ids))
    fail_on("training.run_monitor:_start", lambda *_: run_presets())


def run_presets():
    from newsroom.training.models import Run

    return list(Run.objects.filter(is_open=True).values_list("preset", flat=True))


if "FAKETIME_TIMESTAMP_FILE" in os.environ:  # libfaketime 0.9.10 breaks Python's own sleep
    time.sleep = lambda seconds: threading.Event().wait(seconds) or None

if {"part", "prune"} & {*sys.orig_argv}:
    import django

    def setup_with_faults(*arguments, setup=django.setup, **options):
        django.setup = setup
        setup(*arguments, **options)
        install()

    django.setup = setup_with_faults
