"""Settings, URLs, the Celery app, and what every command stands on."""
