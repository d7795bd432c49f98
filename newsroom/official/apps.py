from collections.abc import Collection
from typing import Any

from django.apps import AppConfig


class OfficialConfig(AppConfig):
    name = "newsroom.official"

    def ready(self) -> None:
        from newsroom.incidents.queue import posts_grouped

        posts_grouped.connect(_apply_to_posts)


def _apply_to_posts(post_ids: Collection[int], **_: Any) -> None:
    from newsroom.official.events import apply_to_posts  # late, as it would slow every command

    apply_to_posts(post_ids)
