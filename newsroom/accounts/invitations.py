"""One-time links with which people choose their own passwords.

Nothing is stored: a link is signed over the user's password hash, so a new password ends it.
"""

from typing import Any

from django.conf import settings
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from newsroom.accounts.access import finish_login
from newsroom.accounts.models import User


def invitation_link(request: HttpRequest, user: User) -> str:
    id = urlsafe_base64_encode(str(user.pk).encode())
    path = reverse("accounts:invitation", args=[id, default_token_generator.make_token(user)])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def withdraw_password(user: User) -> None:
    """Ends the user's logins and earlier links, and leaves them to be invited again."""
    user.set_unusable_password()
    user.save(update_fields=["password"])


class InvitationView(PasswordResetConfirmView):
    template_name = "accounts/invitation.html"

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(invited=self.user, **context)

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        return finish_login(self.request, form.save())
