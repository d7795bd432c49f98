from django.apps import AppConfig


class RulesConfig(AppConfig):
    name = "newsroom.rules"

    def ready(self) -> None:
        pass
