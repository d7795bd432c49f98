from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from newsroom.accounts.models import User
from newsroom.accounts.second_factor import remove_second_factor
from newsroom.cli.base import HinomiCommand


class Command(HinomiCommand):
    help = "Remove the second factor of a user who has lost it."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *, name: str, **options: Any) -> None:
        if not (user := User.objects.filter(username=name).first()):
            raise CommandError(f"There is no user named {name}.")
        remove_second_factor(user)
        self.stdout.write(f"{user} has no second factor now.")
