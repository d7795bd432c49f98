"""Users and their roles, the set-up link and the login policy."""

from typing import Any, ClassVar

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth import models as auth
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db import models, transaction
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction

ARCHIVE = "(archive)"  # no person can be given this name
AUDITED_FIELDS = frozenset({"username", "role", "is_active", "password"})


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    EDITOR = 1, _("Editor")
    TEAM_LEAD = 2, _("Team lead")
    ADMIN = 3, _("Admin")


class Theme(models.TextChoices):
    SYSTEM = "", _("As the device")
    LIGHT = "light", _("Light")
    DARK = "dark", _("Dark")


def languages() -> list[tuple[str, Any]]:
    return [("", _("As the browser")), *settings.LANGUAGES]


class UserManager(auth.UserManager["User"]):
    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        fields["role"] = Role.ADMIN
        return super().create_superuser(*args, **fields)


class User(auth.AbstractUser):
    role = models.PositiveSmallIntegerField(_("role"), choices=Role, default=Role.EDITOR)
    language = models.CharField(_("language"), max_length=8, choices=languages, blank=True)
    theme = models.CharField(_("theme"), max_length=8, choices=Theme, blank=True)
    always_blur = models.BooleanField(
        _("always blur pictures"),
        default=False,
        help_text=_("Pictures that are marked sensitive are blurred in any case."),
    )

    objects: ClassVar[UserManager] = UserManager()

    def save(self, **options: Any) -> None:
        # The role alone decides; Django's admin site reads these two flags.
        self.is_staff = self.is_superuser = self.is_admin
        if "role" in (changed := options.get("update_fields") or ()):
            options["update_fields"] = {*changed, "is_staff", "is_superuser"}
        if changed and AUDITED_FIELDS.isdisjoint(changed):
            super().save(**options)
            return
        password_given = getattr(self, "_password", None) is not None  # saving forgets it
        with transaction.atomic():
            before = User.objects.filter(pk=self.pk).select_for_update().first()
            super().save(**options)
            _on_user_saved(before, User.objects.get(pk=self.pk), password_given=password_given)

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        record(AuditAction.USER_DELETED, self)
        return super().delete(*args, **options)

    @property
    def is_team_lead(self) -> bool:
        return self.role >= Role.TEAM_LEAD

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN


@translation.override(None)  # the audit log is not translated
def _on_user_saved(before: User | None, user: User, *, password_given: bool) -> None:
    """Audit entries and clean-up, whether the admin site, a command or the shell saved it."""
    if not before:
        record(AuditAction.USER_ADDED, f"{user}: {user.get_role_display()}")
        return
    if user.username != before.username:
        record(AuditAction.USER_RENAMED, f"{before} → {user}")
    if user.role != before.role:
        roles = f"{before.get_role_display()} → {user.get_role_display()}"
        record(AuditAction.ROLE_CHANGED, f"{user}: {roles}")
    if user.is_active and not before.is_active:
        record(AuditAction.REACTIVATED, user)
    if before.is_active and not user.is_active:
        record(AuditAction.DEACTIVATED, user)
        end_sessions(user)
    # A new hash does not mean a new password: Django rehashes at login if its hasher changed.
    if password_given or (before.has_usable_password() and not user.has_usable_password()):
        record(AuditAction.PASSWORD_SET, user)
        AccessAttempt.objects.filter(username=user.username).delete()


def live_sessions() -> models.QuerySet[Session]:
    return Session.objects.filter(expire_date__gt=timezone.now())


def end_sessions(user: User) -> None:
    """Django only ignores an inactive user's sessions, so reactivation would revive them."""
    for session in live_sessions():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


class SetupLink(models.Model):
    """A link that creates the first admin. Only a digest of its token is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Set-up link of {self.created_at:%Y-%m-%d %H:%M}"


class LoginPolicy(models.Model):
    """One row."""

    requires_second_factor = models.BooleanField(
        _("require a second factor"),
        default=False,
        help_text=_("Everyone who has a password and no second factor must set one up at once."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("login policy")

    def __str__(self) -> str:
        return str(_("login policy"))


def archive_editor() -> User:
    """The author of imported labels. It cannot log in, but editors can disagree with it."""
    defaults = {"is_active": False, "password": make_password(None)}
    return User.objects.get_or_create(username=ARCHIVE, defaults=defaults)[0]
