from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.api.models import MAX_NAME_LENGTH
from newsroom.api.tokens.store import issue_token, revocable_by, revoke_token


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
