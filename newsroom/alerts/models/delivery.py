from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.alerts.models.destination import Destination
from newsroom.alerts.models.outage import Outage


class DeliveryKind(models.TextChoices):
    SINGLE = "single"
    DIGEST = "digest"
    TEST = "test"
    QUIET = "quiet"
    RECOVERED = "recovered"


class DeliveryState(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("delivery", "Waiting")
    SENT = "sent", pgettext_lazy("delivery", "Sent")
    FAILED = "failed", pgettext_lazy("delivery", "Failed")
    WITHDRAWN = "withdrawn", pgettext_lazy("delivery", "Withdrawn")


class DeliveryProblem(models.TextChoices):
    """All that is kept of a failure. An error's own text may quote the address."""

    UNREACHABLE = "unreachable", _("The service could not be reached.")
    TIMEOUT = "timeout", _("The service did not answer in time.")
    CERTIFICATE = "certificate", _("No trusted, encrypted connection could be made.")
    ADDRESS = "address", _("The service does not accept this address. It may have been revoked.")
    RATE = "rate", _("The service asked for fewer messages.")
    REFUSED = "refused", _("The service refused the message.")
    MAIL = "mail", _("The mail server could not be reached, or refused the login or the message.")
    INTERNAL = "internal", _("Something went wrong inside Hinomi. The server’s log has the cause.")


class Delivery(models.Model):
    """One message to one destination. It is worded when it is sent or shown, and keeps no text."""

    destination = models.ForeignKey(Destination, models.CASCADE, "deliveries", db_index=False)
    form = models.CharField(max_length=16, choices=DeliveryKind, default=DeliveryKind.SINGLE)
    urgent = models.BooleanField(default=False)  # a life is at risk
    outage = models.ForeignKey(Outage, models.CASCADE, "deliveries", null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=16, choices=DeliveryState, default=DeliveryState.WAITING)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.CharField(max_length=16, choices=DeliveryProblem, blank=True)
    http_status = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["destination", "created_at"], name="delivery_recent"),
            models.Index(fields=["due_at"], condition=Q(state="waiting"), name="delivery_due"),
            models.Index(fields=["created_at"], condition=~Q(problem=""), name="delivery_troubled"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
