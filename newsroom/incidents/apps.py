from importlib import import_module

from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "newsroom.incidents"

    def ready(self) -> None:
        import_module("newsroom.incidents.queue")  # connects its receivers
