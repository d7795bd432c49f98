"""Running a pushed view outside any request, and turning its answers into events."""

import json
from dataclasses import dataclass, field
from http import HTTPStatus
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import BadRequest, PermissionDenied
from django.core.handlers.wsgi import WSGIRequest
from django.http import Http404, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, resolve
from django.utils import translation
from django_htmx.middleware import HtmxDetails

from newsroom.web.pushing import PartsResponse, Pushed


@dataclass(frozen=True)
class Audience:
    """All that a view's answer may depend on. Streams with the same one share its answers."""

    scheme: str
    host: str
    language: str
    role: int
    always_blur: bool
    user_id: int | None  # None for a shared view


@dataclass(frozen=True)
class Answer:
    """It has a `body` or `parts`, unless it is a refusal or a `redirect`."""

    url: str
    status: int
    body: object = None
    redirect: str | None = None
    parts: dict[str, object] | None = None
    versions: dict[str, str] = field(default_factory=dict)  # of the parts

    def event(self, previous: "Answer | None" = None) -> bytes:
        """For a page that has `previous`."""
        data = {"url": self.url, "status": self.status}
        if self.parts is not None:
            held = (previous and previous.parts) or {}
            changed = {key: part for key, part in self.parts.items() if held.get(key) != part}
            data |= {"keys": list(self.parts), "changed": changed}
        else:
            data |= {"body": self.body, "redirect": self.redirect}
        return f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode(errors="replace")


def pushed_view_at(url: str) -> Pushed | None:
    try:
        return getattr(resolve(unquote(url.partition("?")[0])).func, "pushed", None)
    except Resolver404:
        return None


def run_view(url: str, audience: Audience, user: Any, previous: Answer | None = None) -> Answer:
    """The view checks the user's role as it does for a request. No middleware runs."""
    request = _request(url, audience)
    request.user = user
    held = (previous and previous.parts) or {}
    request.previous_parts = list(held)
    view, arguments, named = request.resolver_match
    with translation.override(audience.language):
        try:
            response = view(request, *arguments, **named)
        except Http404:
            return Answer(url, HTTPStatus.NOT_FOUND)
        except PermissionDenied:
            return Answer(url, HTTPStatus.FORBIDDEN)
        except BadRequest:
            return Answer(url, HTTPStatus.BAD_REQUEST)
        if not isinstance(response, PartsResponse):
            return Answer(url, response.status_code, _body(response), response.get("HX-Redirect"))
        versions = {key: part.version for key, part in response.parts.items()}
        held_versions = previous.versions if previous else {}
        parts = {
            key: held[key] if held_versions.get(key) == part.version else part.render()
            for key, part in response.parts.items()
        }
        return Answer(url, HTTPStatus.OK, parts=parts, versions=versions)


def _request(url: str, audience: Audience) -> Any:
    path, _, query = url.partition("?")
    request: Any = WSGIRequest(
        {
            "REQUEST_METHOD": "GET",
            # WSGI carries bytes as Latin-1 text.
            "PATH_INFO": unquote(path).encode().decode("latin-1"),
            "QUERY_STRING": query.encode().decode("latin-1"),
            "HTTP_HOST": audience.host,
            "HTTP_HX_REQUEST": "true",
            "wsgi.url_scheme": audience.scheme,
            "wsgi.input": BytesIO(),
        }
    )
    request.resolver_match, request.htmx = resolve(request.path_info), HtmxDetails(request)
    return request


def _body(response: HttpResponse) -> object:
    if isinstance(response, SimpleTemplateResponse):
        response.render()
    is_json = response.get("Content-Type") == "application/json"
    return json.loads(response.content) if is_json else response.content.decode()
