"""`python -m tests.hostile.fuzz CHECK [-max_total_time=60]` fuzzes one parser with atheris."""

import os
import sys
from pathlib import Path
from tempfile import mkdtemp

import atheris
import django


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    with atheris.instrument_imports(include=["classifier", "newsroom", "html", "dateutil"]):
        django.setup()
        from tests.hostile.parsers import CHECKS

    [check] = [check for check in CHECKS if check.__name__ == f"check_{sys.argv[1]}"]
    corpus = Path(mkdtemp(prefix="hinomi-fuzz-"))
    for number, seed in enumerate(CHECKS[check]):
        (corpus / str(number)).write_text(seed)
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", *sys.argv[2:]]
    atheris.Setup(arguments, lambda data: check(data.decode(errors="ignore")))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
