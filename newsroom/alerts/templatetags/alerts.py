from django import template

from newsroom.alerts.messages import Message, stored_message
from newsroom.alerts.models import Delivery
from newsroom.incidents.models import Incident

register = template.Library()


@register.simple_tag
def sent_stories(incident: Incident) -> list[tuple[Message | None, list[Delivery]]]:
    """What was sent each time, and to whom. The latest first."""
    deliveries = Delivery.objects.filter(sending__incident=incident).order_by("-sending", "id")
    by_sending: dict[int | None, list[Delivery]] = {}
    for delivery in deliveries.select_related("destination", "sending__editor"):
        by_sending.setdefault(delivery.sending_id, []).append(delivery)
    return [(stored_message(each[0]), each) for each in by_sending.values()]
