"""Making, revoking and checking tokens."""

import hashlib
import secrets
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role, User
from newsroom.api.models import MAX_NAME_LENGTH, Token
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction

PREFIX = "hinomi_"  # so that secret scanners can recognise a token
MAX_TOKENS = 50  # for each user
USED_AT_RESOLUTION = timedelta(minutes=1)  # so that most requests write nothing


def issue_token(user: User, name: str) -> str:
    """Returns the secret, which is not stored. Raises `ValidationError`."""
    if user.tokens.count() >= MAX_TOKENS:
        raise ValidationError(_("You have %d tokens. Revoke one first.") % MAX_TOKENS)
    secret = PREFIX + secrets.token_hex(32)
    try:
        with transaction.atomic():
            Token.objects.create(user=user, name=name, digest=_digest(secret))
            record(AuditAction.TOKEN_MADE, f"{user}: {name}")
    except IntegrityError:
        raise ValidationError(_("You have a token of that name already.")) from None
    return secret


def authenticate_token(secret: str) -> Token | None:
    """Asks the database every time, so a revocation or a change of role counts at once."""
    valid = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    token, now = valid.select_related("user").first(), timezone.now()
    if token and not (token.used_at and token.used_at > now - USED_AT_RESOLUTION):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


@transaction.atomic
def revoke_token(token: Token) -> None:
    token.delete()
    record(AuditAction.TOKEN_REVOKED, f"{token.user}: {token}")


def revocable_by(user: User) -> QuerySet[Token]:
    return Token.objects.all() if user.is_admin else Token.objects.filter(user=user)


def _digest(secret: str) -> str:
    # With 256 random bits there is nothing to guess, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        label_suffix="",
        max_length=MAX_NAME_LENGTH,
        help_text=gettext_lazy("The program that will use it. Posts that it sends show this name."),
    )


@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@never_cache
def tokens(request: DeskRequest) -> HttpResponse:
    """The secret is in this one reply. A redirect would have to keep it in a cookie or a row."""
    form, secret = TokenForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            secret = issue_token(request.user, form.cleaned_data["name"])
            form = TokenForm()
        except forms.ValidationError as error:
            form.add_error("name", error)
    listed = revocable_by(request.user).select_related("user").order_by("-id")
    return render(request, "api/tokens.html", {"form": form, "secret": secret, "tokens": listed})


@role_required(Role.EDITOR)
@require_POST
def revoke(request: DeskRequest, token_id: int) -> HttpResponse:
    if token := revocable_by(request.user).filter(pk=token_id).first():
        revoke_token(token)
        messages.success(request, _("Revoked “%s”.") % token)
    else:
        messages.error(request, _("You have no such token. It may be revoked already."))
    return redirect("api:tokens")
