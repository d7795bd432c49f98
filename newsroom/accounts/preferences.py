"""How each user wants the pages: language, theme and blurring."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role, User
from newsroom.accounts.single_sign_on import is_connected
from newsroom.web.stale_forms import StaleGuard


class PreferencesForm(StaleGuard, forms.ModelForm):
    class Meta:
        model = User
        fields = ["language", "theme", "always_blur"]


class LanguageMiddleware(MiddlewareMixin):
    """A user's own language wins over the browser's, on every device."""

    def process_request(self, request: HttpRequest) -> None:
        if language := getattr(request.user, "language", ""):
            translation.activate(language)
            request.LANGUAGE_CODE = language


@role_required(Role.EDITOR)
def edit(request: DeskRequest) -> HttpResponse:
    sent = request.POST if request.method == "POST" else None
    form = PreferencesForm(sent, instance=request.user, label_suffix="")
    if not form.save_if_current(lambda: form.instance.save(update_fields=form.Meta.fields)):
        connected = partial(is_connected, request.user)
        return render(request, "accounts/preferences.html", {"form": form, "connected": connected})
    with translation.override(form.instance.language or translation.get_language()):
        messages.success(request, str(_("Your preferences have been saved.")))
    return redirect("accounts:preferences")


@login_not_required
@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    """For the account if there is one, and for this browser's login page if not."""
    response = set_language(request)
    if request.user.is_authenticated:
        response.cookies.clear()
        form = forms.modelform_factory(User, fields=["language"])(request.POST)
        if form.is_valid():
            User.objects.filter(pk=request.user.pk).update(**form.cleaned_data)
    return response
