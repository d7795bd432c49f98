"""The views of django-allauth that the desk uses, under the names by which it finds them."""

from allauth.account.views import reauthenticate
from allauth.mfa.recovery_codes.views import generate_recovery_codes, view_recovery_codes
from allauth.socialaccount.providers.openid_connect import views as provider
from django.urls import include, path

from newsroom.accounts import views
from newsroom.accounts.single_sign_on import sign_on

urlpatterns = [
    path("login/", views.login, name="account_login"),
    path("password/confirm/", reauthenticate, name="account_reauthenticate"),
    path("second-factor/", include("allauth.mfa.base.urls")),
    path("second-factor/", include("allauth.mfa.totp.urls")),
    path("second-factor/codes/", view_recovery_codes, name="mfa_view_recovery_codes"),
    path("second-factor/codes/new/", generate_recovery_codes, name="mfa_generate_recovery_codes"),
    path(
        "login/<slug:provider_id>/", sign_on, {"view": provider.login}, name="openid_connect_login"
    ),
    path(
        "login/<slug:provider_id>/callback/",
        sign_on,
        {"view": provider.callback},
        name="openid_connect_callback",
    ),
]
