"""Who may open what: every view needs a login, and `role_required` asks for more."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib.auth import login, middleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from newsroom.accounts.models import Role, User
from newsroom.web.repeats import KEY_HEADER

View = Callable[..., HttpResponseBase]
RECHECK_BYTES = 2**16
MAX_FORM_BYTES = 64 * 2**20  # the largest file that a plain form takes is 50 MB
MAX_ANONYMOUS_BYTES = 2**16  # without a login there are only names and passwords to send
_TEXT = "text/plain; charset=utf-8"


class DeskRequest(HttpRequest):
    """The request as a view behind `role_required` gets it."""

    user: User
    htmx: HtmxDetails


def log_in(request: HttpRequest, user: User) -> None:
    """Log in someone who came by a secret link."""
    login(request, user, settings.AUTHENTICATION_BACKENDS[-1])


def finish_login(request: HttpRequest, user: User, next_url: str | None = None) -> HttpResponse:
    """For someone whose password is right. Asks for their second factor first, if they have one."""
    return perform_login(request, user, redirect_url=next_url)


def is_from_script(request: HttpRequest) -> bool:
    """A script would follow a redirect, and mistake the login page for a successful answer."""
    return bool(HtmxDetails(request)) or KEY_HEADER in request.headers


def ask_for_login(request: HttpRequest) -> HttpResponse:
    if is_from_script(request):
        return HttpResponse(status=401)
    return redirect_to_login(request.get_full_path())


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: View) -> Any:
        return ask_for_login(request)


def role_required(role: Role) -> Callable[[View], View]:
    """Let in `role` and those above it. The view keeps its rule as `required_role`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return ask_for_login(request)
            if request.user.role < role:
                raise PermissionDenied
            return view(request, *args, **kwargs)

        guarded.required_role = role  # type: ignore[attr-defined]
        return guarded

    return decorate


class AccessWithdrawn(Exception):
    """Aborts a download. Ending it normally would make a partial file look complete."""


class DownloadMiddleware(MiddlewareMixin):
    """Stops a download whose user is deactivated or demoted, or whose credentials change."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if not isinstance(response, StreamingHttpResponse) or response.is_async:
            return response  # the event stream checks its own login
        if isinstance(request.user, User):
            response.streaming_content = _while_authorised(request, request.user, iter(response))
        return response


def _while_authorised(request: HttpRequest, user: User, chunks: Iterator[bytes]) -> Iterator[bytes]:
    authorised = User.objects.filter(pk=user.pk, is_active=True, role__gte=user.role)
    if token := getattr(request, "auth", None):
        authorised = authorised.filter(tokens=token)
    else:
        authorised = authorised.filter(password=user.password)
    unchecked = RECHECK_BYTES  # a workbook's first bytes can take minutes
    for chunk in chunks:
        if (unchecked := unchecked + len(chunk)) >= RECHECK_BYTES:
            if not authorised.exists():
                raise AccessWithdrawn(f"{user} lost access during {request.path}")
            unchecked = 0
        yield chunk


class RequestCheckMiddleware(MiddlewareMixin):
    """Goes before the CSRF check, which would spool a file of any size from anyone to disk."""

    def process_view(self, request: HttpRequest, view: View, *unused: Any) -> HttpResponse | None:
        # A post's picture may have any address, such as that of an export from this desk.
        if request.headers.get("Sec-Fetch-Dest") == "image":
            return HttpResponse(status=403)
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or getattr(view, "csrf_exempt", False):  # these have own limits
            return None
        if int(length) > MAX_ANONYMOUS_BYTES and not request.user.is_authenticated:
            return ask_for_login(request)
        if int(length) > MAX_FORM_BYTES:
            message = _("The body is larger than %d MB. Send it in parts.")
            return HttpResponse(message % (MAX_FORM_BYTES // 2**20), _TEXT, status=413)
        return None
