"""The entry point behind `hinomi`, `python manage.py` and `python -m newsroom`."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import TextIOWrapper
from tempfile import TemporaryDirectory

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from newsroom import call_with_stack_space


@contextmanager
def throw_away_home() -> Iterator[None]:
    """Chosen before the settings are read, so that a demo cannot touch a real desk's data."""
    with TemporaryDirectory(prefix="hinomi-demo-") as home:
        os.environ.update(HINOMI_HOME=home, HINOMI_DEMO="true")
        for name in ("DATABASE_URL", "REDIS_URL", "HINOMI_SECRET_KEY", "HINOMI_URL"):
            os.environ.pop(name, None)
        yield


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "newsroom.config.settings"
    # PyTorch's threads would spin while they wait, and on a busy machine take thrice as long.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are UTF-8 whatever the locale
    with throw_away_home() if sys.argv[1:2] == ["demo"] else nullcontext():
        try:
            call_with_stack_space(execute_from_command_line, ["hinomi", *sys.argv[1:]])
        except ImproperlyConfigured as error:
            sys.exit(f"Error: {error}")
    gc.freeze()  # or Python spends a second on collecting PyTorch's objects before it exits


if __name__ == "__main__":
    main()
