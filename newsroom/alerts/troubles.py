"""What keeps alerts from arriving just now."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.alerts.models import Cursor, Delivery, Destination, Form

SILENT_AFTER = timedelta(seconds=60)
FAILURE_SHOWN_FOR = timedelta(hours=24)


def current_troubles() -> list[str]:
    now = timezone.now()
    troubled = Delivery.objects.exclude(problem="").filter(created_at__gt=now - FAILURE_SHOWN_FOR)
    undelivered = troubled.exclude(form=Form.TEST)
    troubles = [
        _("Some alerts have not reached “%(name)s”.") % {"name": destination}
        for destination in Destination.objects.filter(id__in=undelivered.values("destination"))
    ]
    if Cursor.objects.filter(seen_at__lt=now - SILENT_AFTER).exists():
        troubles.insert(0, _("No process is checking the alert rules, so no alerts are raised."))
    return troubles
