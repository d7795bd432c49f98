"""Run every measurement but the soak, or those named, and print their tables as Markdown.

python -m benchmarks.speed [NAME...]
"""

import subprocess
import sys
import time

from benchmarks.speed.reporting import machine

MEASUREMENTS = (
    *("scorer", "lexicon", "training"),
    *("throughput", "scaling", "disaster", "latency", "surge", "plea"),
    *("pages", "start", "chores", "features"),
)


def main() -> None:
    print(machine(), end="\n\n", flush=True)
    failed = []
    for name in sys.argv[1:] or MEASUREMENTS:
        began = time.monotonic()
        # A process each, so that none inherits another's threads, caches or settings.
        if subprocess.run([sys.executable, "-m", f"benchmarks.speed.{name}"]).returncode:
            failed.append(name)
        print(f"({name} took {time.monotonic() - began:.0f} s)", file=sys.stderr)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
