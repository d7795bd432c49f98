"""Results as Markdown, ready for `docs/performance.md`."""

import math
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"### {title}\n\n{table}\n", flush=True)


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank: the least value that so many percent do not exceed."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    described = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", described)
    vectors = next((kind for kind in ("avx512", "avx2") if kind in described), "")
    return (
        f"{name[1] if name else platform.machine()} {vectors.upper()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}. "
        f"Load average before the run: {os.getloadavg()[0]:.1f}."
    )
