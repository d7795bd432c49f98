from typing import Any

from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from newsroom.alerts.models.delivery import Delivery
from newsroom.alerts.models.destination import Destination
from newsroom.alerts.models.rule import AlertRule
from newsroom.incidents.models import Incident
from newsroom.posts.erasing import posts_erased
from newsroom.posts.models import Post


class AlertReason(models.TextChoices):
    NEW = "new", _("New incident")
    GROWN = "grown", _("Growing fast")
    LIFE = "life", _("Life at risk")


class Alert(models.Model):
    """One destination is to hear of one incident. Without a delivery, it is held for a digest."""

    destination = models.ForeignKey(Destination, models.CASCADE, "alerts", db_index=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="alerts")
    rule = models.ForeignKey(AlertRule, models.SET_NULL, null=True, blank=True, related_name="+")
    delivery = models.ForeignKey(Delivery, models.CASCADE, "alerts", null=True, blank=True)
    reason = models.CharField(max_length=16, choices=AlertReason)
    created_at = models.DateTimeField(default=timezone.now)

    # The incident as it then stood.
    post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    witnesses = models.PositiveIntegerField()
    life_at_risk = models.BooleanField()
    last_report = models.BigIntegerField(db_column="last_account")  # the newest one's id

    class Meta:
        indexes = [models.Index(fields=["destination", "created_at"], name="alert_recent")]

    def __str__(self) -> str:
        return f"Incident {self.incident_id} to destination {self.destination_id}"


@receiver(posts_erased)
def forget_quotations(post_ids: list[int], **_: Any) -> None:
    Alert.objects.filter(post__in=post_ids).update(post=None)
