from django.apps import AppConfig


class RulesConfig(AppConfig):
    name = "newsroom.rules"

    def ready(self) -> None:
        from newsroom.rules import priority  # noqa: F401 - connects its receiver
