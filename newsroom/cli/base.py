"""The base class of management commands."""

import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from newsroom.db.migrate import ensure_database
from newsroom.formats.unpacking import UnreadableFile


class HinomiCommand(BaseCommand):
    """Ends an expected failure with one line and a non-zero exit; `--traceback` shows the rest.

    Raise `CommandError` for a failure of your own, or list its type in `expected_errors`.
    """

    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }
    needs_database = False
    expected_errors: tuple[type[Exception], ...] = ()

    def execute(self, *args: Any, **options: Any) -> str | None:
        expected: tuple[type[Exception], ...] = (UnreadableFile, *self.expected_errors)
        try:
            if self.needs_database:
                ensure_database()
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(141) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise CommandError(cause) from error
        except DatabaseError as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error
        except expected as error:
            raise CommandError(str(error)) from error
