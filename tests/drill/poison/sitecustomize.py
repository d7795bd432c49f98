"""On the drill's PYTHONPATH: makes a scoring worker segfault on a post that says "segfault"."""

import ctypes
import sys

if "scoring" in sys.orig_argv:
    from celery import signals

    @signals.worker_init.connect
    def poison(**_):
        from newsroom.scoring.judge import Judge

        judge = Judge.judge

        def judge_or_crash(self, texts, *arguments, **options):
            if any("segfault" in text for text in texts):
                ctypes.string_at(0)
            return judge(self, texts, *arguments, **options)

        Judge.judge = judge_or_crash
