from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from newsroom.accounts.first_run import issue_setup_path
from newsroom.cli.base import HinomiCommand


class Command(HinomiCommand):
    help = "Print a link that creates the first admin, for a desk that runs without `serve`."
    needs_database = True

    def handle(self, **options: Any) -> None:
        if not (path := issue_setup_path()):
            raise CommandError("This desk has an admin. `changepassword` sets a lost password.")
        self.stdout.write(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")
