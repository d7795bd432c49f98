"""What a new desk has still to set up. Each step is ticked by what is stored."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.accounts.models import ARCHIVE, Role, User
from newsroom.alerts.models import Delivery, DeliveryKind, DeliveryState
from newsroom.incidents.models import Region
from newsroom.places.models import PlaceFile
from newsroom.sources.models import SOCIAL_KINDS, Source

NEW_FOR = timedelta(days=14)  # after which a step that is left was left on purpose


@dataclass(frozen=True)
class Step:
    title: str
    about: str
    view: str
    role: Role  # the lowest that may do it
    done: bool


def is_new_desk() -> bool:
    older = User.objects.filter(date_joined__lt=timezone.now() - NEW_FOR)
    return not (settings.DEMO or older.exists())


def steps() -> list[Step]:
    return [
        Step(
            _("Connect a source"),
            _("Bluesky is free and needs no key. X, Mastodon and Misskey can be added too."),
            "live:sources",
            Role.TEAM_LEAD,
            Source.objects.filter(kind__in=SOCIAL_KINDS).exists(),
        ),
        Step(
            _("Load the places"),
            _("Municipalities and stations put stories on the map."),
            "places:files",
            Role.ADMIN,
            PlaceFile.objects.exists(),
        ),
        Step(
            _("Choose prefectures"),
            _("Lists and alerts start from your area. A national desk saves with none ticked."),
            "incidents:region",
            Role.TEAM_LEAD,
            Region.objects.exists(),
        ),
        Step(
            _("Add people"),
            _("Give each editor a login of their own."),
            "admin:accounts_user_add",
            Role.ADMIN,
            User.objects.exclude(username=ARCHIVE).count() > 1,
        ),
        Step(
            _("Test an alert"),
            _("Add an address, such as a Slack channel, and send it a test."),
            "alerts:destinations",
            Role.ADMIN,
            Delivery.objects.filter(form=DeliveryKind.TEST, state=DeliveryState.SENT).exists(),
        ),
    ]
