"""Making, revoking and checking tokens."""

import hashlib
import secrets
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role, User
from newsroom.api.models import MAX_NAME_LENGTH, Token
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.desk.forms import ID
from newsroom.jobs.clock import recent
from newsroom.web.confirming import confirmation_page
from newsroom.web.repeats import safe_to_repeat

PREFIX = "hinomi_"  # so that secret scanners can recognise a token
MAX_TOKENS = 50  # for each user
USED_AT_RESOLUTION = timedelta(minutes=1)  # so that most requests write nothing
PENDING_KEPT = timedelta(hours=1)
LAPSED = gettext_lazy("This token has lapsed and will not work. Make another.")


@transaction.atomic
def issue_token(user: User, name: str) -> str:
    """Returns the secret, which is not stored. Raises `ValidationError`."""
    token, secret = offer_token(user, name)
    activate_token(token)
    return secret


def offer_token(user: User, name: str) -> tuple[Token, str]:
    """A pending token and its secret. If the secret is lost on its way, the token just lapses."""
    _check_room(user, name)
    Token.objects.filter(pending=True).exclude(recent("created_at", PENDING_KEPT)).delete()
    secret = PREFIX + secrets.token_hex(32)
    return Token.objects.create(user=user, name=name, digest=_digest(secret), pending=True), secret


@transaction.atomic
def activate_token(token: Token) -> None:
    """Call it when the secret is known to have arrived. Raises `ValidationError`."""
    user = User.objects.select_for_update().get(pk=token.user_id)
    if user.tokens.filter(pk=token.pk, pending=False).exists():
        return
    _check_room(user, token.name)
    offered = user.tokens.filter(recent("created_at", PENDING_KEPT), pk=token.pk)
    if not offered.update(pending=False):
        raise ValidationError(LAPSED)
    user.tokens.filter(name=token.name, pending=True).delete()  # those of repeated requests
    record(AuditAction.TOKEN_MADE, f"{user}: {token}")


def _check_room(user: User, name: str) -> None:
    active = user.tokens.filter(pending=False)
    if active.count() >= MAX_TOKENS:
        raise ValidationError(_("You have %d tokens. Revoke one first.") % MAX_TOKENS)
    if active.filter(name=name).exists():
        raise ValidationError(_("You have a token of that name already."))


def authenticate_token(secret: str) -> Token | None:
    """Asks the database every time, so a revocation or a change of role counts at once."""
    valid = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    token, now = valid.select_related("user").first(), timezone.now()
    if token and token.pending:
        try:
            activate_token(token)
        except ValidationError:
            return None
    if token and not (token.used_at and token.used_at > now - USED_AT_RESOLUTION):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


@transaction.atomic
def revoke_token(token: Token) -> None:
    token.delete()
    record(AuditAction.TOKEN_REVOKED, f"{token.user}: {token}")


def revocable_by(user: User) -> QuerySet[Token]:
    active = Token.objects.filter(pending=False).select_related("user").order_by("-id")
    return active if user.is_admin else active.filter(user=user)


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


@safe_to_repeat
@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@never_cache
def tokens(request: DeskRequest) -> HttpResponse:
    """The secret is in this one reply. A redirect would have to keep it in a cookie or a row."""
    if "shown" in request.POST:
        return _shown(request)
    form, offered, secret = (
        TokenForm(request.POST if request.method == "POST" else None),
        None,
        None,
    )
    if form.is_valid():
        try:
            offered, secret = offer_token(request.user, form.cleaned_data["name"])
            form = TokenForm()
        except ValidationError as error:
            form.add_error("name", error)
    context = {"form": form, "offered": offered, "secret": secret}
    return render(request, "api/tokens.html", context | {"tokens": revocable_by(request.user)})


def _shown(request: DeskRequest) -> HttpResponse:
    """The page that shows a secret reports its arrival, and gets the list with the new token."""
    context: dict[str, object] = {"tokens": revocable_by(request.user)}
    try:
        if not (token := request.user.tokens.filter(pk=ID.clean(request.POST["shown"])).first()):
            raise ValidationError(LAPSED)
        activate_token(token)
    except ValidationError as error:
        context["refusal"] = " ".join(error.messages)
    return render(request, "api/token_list.html", context)


@role_required(Role.EDITOR)
def revoke(request: DeskRequest, token_id: int) -> HttpResponse:
    if not (token := revocable_by(request.user).filter(pk=token_id).first()):
        messages.error(request, _("You have no such token. It may be revoked already."))
    elif request.method != "POST":
        return confirmation_page(
            request,
            question=_("Revoke “%s”?") % token,
            consequence=_("Any program that uses it stops at once. It cannot be brought back."),
            button=_("Revoke"),
            back="api:tokens",
        )
    else:
        revoke_token(token)
        messages.success(request, _("Revoked “%s”.") % token)
    return redirect("api:tokens")
