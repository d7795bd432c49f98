from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "newsroom.accounts"
    verbose_name = _("User accounts")

    def ready(self) -> None:
        from allauth.account import signals as account
        from allauth.mfa import signals as mfa

        from newsroom.accounts import lockout, second_factor, sessions, single_sign_on

        user_logged_in.connect(sessions.check_login)
        account.user_logged_in.connect(lockout.remember_browser)
        account.user_logged_in.connect(single_sign_on.limit_lifetime)
        mfa.authenticator_added.connect(second_factor.audit_added)
        mfa.authenticator_removed.connect(second_factor.audit_removed)
