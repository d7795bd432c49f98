"""Reading a request's body, within limits."""

import io
import json
from itertools import islice
from typing import IO, Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework import status
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from newsroom.api.errors import ApiError
from newsroom.formats.unpacking import TextReader, UnreadableFile
from newsroom.sources.files.entries import Rejected
from newsroom.sources.files.json_values import json_problem, line_values, too_deep

MAX_BODY_BYTES = 16 * 2**20
MAX_ITEMS = 10_000  # posts or phrases in one request
MAX_BRACKETS = 100 * MAX_ITEMS  # an empty list takes 20 times its bytes in memory


def check_length(request: HttpRequest) -> None:
    """Before any of the body is read."""
    length = request.headers.get("Content-Length", "")
    if not length and "Transfer-Encoding" in request.headers:  # Django would read it as empty
        message = _("Send the body with a Content-Length, not in chunks.")
        raise ApiError(message, status.HTTP_411_LENGTH_REQUIRED)
    if length.isdecimal() and int(length) > MAX_BODY_BYTES:
        message = _("The body is larger than %d MB. Send it in parts.") % (MAX_BODY_BYTES // 2**20)
        raise ApiError(message, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)


def items_of(body: Any) -> list[Any]:
    if not isinstance(body, list):
        raise ApiError(_('Send a list, such as [{"text": "…"}].'))
    if len(body) > MAX_ITEMS:
        message = _("A list has at most %s items. Send it in parts.") % f"{MAX_ITEMS:,}"
        raise ApiError(message, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    return body


def _read(stream: IO[bytes]) -> bytes:
    body = stream.read()
    if body.count(b"[") + body.count(b"{") > MAX_BRACKETS:
        message = _("The body has more than %s opening brackets. Send it in parts.")
        raise ApiError(message % f"{MAX_BRACKETS:,}", status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    return body


class JsonParser(BaseParser):
    """Accepts NaN, unlike DRF's parser, so that one such value does not reject a whole list."""

    media_type = "application/json"

    def parse(self, stream: IO[bytes], *args: Any) -> Any:
        try:
            body = json.loads(_read(stream))
            if too_deep(body):
                raise RecursionError
        except UnicodeDecodeError:
            raise ParseError(_("The body is not UTF-8.")) from None
        except (ValueError, RecursionError) as error:
            raise ParseError(json_problem(error)) from None
        return body


class JsonLinesParser(BaseParser):
    """Gives a list, with a `Rejected` in the place of each line that is no JSON."""

    media_type = "application/jsonl"

    def parse(self, stream: IO[bytes], *args: Any) -> list[Any]:
        try:
            lines = line_values(
                TextReader(io.BufferedReader(io.BytesIO(_read(stream)), MAX_BODY_BYTES))
            )
            return [
                line if isinstance(line, Rejected) else line[1]
                for line in islice(lines, MAX_ITEMS + 1)
            ]
        except UnreadableFile:
            raise ParseError(_("The body is not UTF-8.")) from None


class NdjsonParser(JsonLinesParser):
    media_type = "application/x-ndjson"
