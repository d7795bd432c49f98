from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "newsroom.incidents"

    def ready(self) -> None:
        pass
