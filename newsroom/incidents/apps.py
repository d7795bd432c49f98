from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "newsroom.incidents"

    def ready(self) -> None:
        from newsroom.incidents import queue  # noqa: F401 - connects its receivers
