"""Log formatters: JSON for a log collector, or plain text for a person."""

import json
import logging
import os
import re
import socket
from datetime import UTC, datetime

PART_VARIABLE = "HINOMI_PART"  # set by `part`, and inherited by its child processes
_PASSWORD = re.compile(r"(://[^\s/:@]*:)[^\s/]+@")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(r"\1***@", text)


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_passwords(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Only plain values of `extra`: libraries attach whole requests and tasks.
        fields = {
            name: value
            for name, value in vars(record).items()
            if name not in _STANDARD and isinstance(value, str | int | float)
        }
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "logger": record.name,
            "part": os.environ.get(PART_VARIABLE),
            "host": socket.gethostname(),
            "pid": record.process,
        }
        if record.exc_info:
            event["exception"] = self.formatException(record.exc_info)
        values = {
            name: without_passwords(value) if isinstance(value, str) else value
            for name, value in (event | fields | event).items()
        }
        return json.dumps(values, ensure_ascii=False)
