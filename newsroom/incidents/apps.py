from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "newsroom.incidents"

    def ready(self) -> None:
        from newsroom.incidents import waiting  # noqa: F401 - connects its receivers
