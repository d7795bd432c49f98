"""What Granian serves: the event stream through ASGI, and all else through WSGI in threads.

Django's ASGI handler suits only the stream. It opens a database connection for each request, takes
in a whole upload before any check of the login, and makes a whole export before it sends any.
"""

import asyncio
import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_asgi_with_proxy_headers

from newsroom import call_with_stack_space

THREADS = 16
STREAM_PATH = "/events/"
BODY_HEADERS = {b"content-length", b"transfer-encoding"}

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")
_django_asgi, _django_wsgi = get_asgi_application(), get_wsgi_application()


def _until_disconnected(environ: Any, start_response: Any) -> Iterator[bytes]:
    """a2wsgi alone would go on making a download that has been cancelled."""
    disconnected = environ["asgi.scope"].get("disconnected")
    with closing(call_with_stack_space(_django_wsgi, environ, start_response)) as response:
        for chunk in response:
            if disconnected and disconnected.done():
                return
            yield chunk


_in_threads = WSGIMiddleware(_until_disconnected, THREADS)


async def _disconnect(receive: Any) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _route(scope: Any, next_message: Any, send: Any) -> None:
    async def receive() -> Any:  # a2wsgi needs a coroutine, and Granian gives another awaitable
        return await next_message()

    if not BODY_HEADERS.isdisjoint(name for name, _ in scope["headers"]):
        await _in_threads(scope, receive, send)
    elif scope["path"] == STREAM_PATH:
        await _django_asgi(scope, receive, send)
    else:
        scope["disconnected"] = asyncio.create_task(_disconnect(receive))
        try:
            await _in_threads(scope, receive, send)
        finally:
            scope["disconnected"].cancel()


# From those proxies alone, X-Forwarded-For and X-Forwarded-Proto replace the address and scheme.
application = wrap_asgi_with_proxy_headers(_route, settings.PROXIES)
