"""A long download stops once its user would no longer be let in."""

from collections.abc import Iterator

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from newsroom.accounts.models import User

CHECKED_EVERY = 2**16  # bytes


class AccessWithdrawn(Exception):
    """Raised in mid-reply. Ending quietly would pass part of a file off as all of it."""


class DownloadMiddleware(MiddlewareMixin):
    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if isinstance(response, StreamingHttpResponse) and isinstance(request.user, User):
            response.streaming_content = _while_admitted(request, request.user, iter(response))
        return response


def _while_admitted(request: HttpRequest, user: User, chunks: Iterator[bytes]) -> Iterator[bytes]:
    admitted = User.objects.filter(pk=user.pk, is_active=True, role__gte=user.role)
    if token := getattr(request, "auth", None):
        admitted = admitted.filter(tokens=token)
    else:
        admitted = admitted.filter(password=user.password)
    unchecked = CHECKED_EVERY  # a workbook's first bytes can take minutes
    for chunk in chunks:
        if (unchecked := unchecked + len(chunk)) >= CHECKED_EVERY:
            if not admitted.exists():
                raise AccessWithdrawn(f"{user} lost access during {request.path}")
            unchecked = 0
        yield chunk
