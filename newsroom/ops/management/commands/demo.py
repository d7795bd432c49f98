from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from newsroom.ops.demo import entrance_path
from newsroom.ops.management.commands import serve


class Command(serve.Command):
    help = "Run a throw-away desk that replays invented posts."

    def execute(self, *args: Any, **options: Any) -> str | None:
        if not settings.DEMO:
            raise CommandError("Start it as `hinomi demo`, which gives it a throw-away folder.")
        return super().execute(*args, **options)

    def greeting(self, origin: str) -> str:
        return (
            f"Open the demo desk:\n\n  {origin}{entrance_path()}\n\n"
            "Its posts are invented. Ctrl-C stops it and throws its data away."
        )
