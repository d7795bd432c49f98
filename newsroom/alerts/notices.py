"""Alerts that no post has raised, such as a bulletin's."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.functional import Promise

from newsroom.alerts.history import store_messages
from newsroom.alerts.messages import Message, in_each_language, one_line, with_demo_prefix
from newsroom.alerts.models import AlertRule, Delivery, DeliveryKind, Destination
from newsroom.alerts.outbox import create_delivery, lock_destinations
from newsroom.alerts.policy import area_covered

MAX_LINES, LINE_LENGTH = 8, 300


@transaction.atomic
def raise_notice(
    *,
    key: str,
    title: str | Promise,
    lines: Sequence[str | Promise],
    path: str,
    category: str,
    area: int,
    urgent: bool = False,
) -> None:
    """Once for each `key`, and never in a digest. Lazy strings are worded in each language.

    An `area` of 0 reaches every desk.
    """
    lock_destinations()
    if Delivery.objects.filter(notice_key=key).exists():
        return
    messages = in_each_language(
        lambda: Message(
            with_demo_prefix(one_line(str(title), LINE_LENGTH)),
            [one_line(str(line), LINE_LENGTH) for line in lines[:MAX_LINES]],
            path,
        )
    )
    rules = [
        rule for rule in AlertRule.objects.filter(enabled=True) if _wants(rule, category, area)
    ]
    for destination in Destination.objects.filter(rules__in=rules).distinct():
        emergency = f"notice {key}" if urgent else ""
        delivery = create_delivery(
            destination, DeliveryKind.NOTICE, emergency=emergency, notice_key=key
        )
        store_messages(delivery, messages)


def _wants(rule: AlertRule, category: str, area: int) -> bool:
    """Not a rule that asks for particular words, harm or damage, which only posts can show."""
    if rule.query or rule.harms or rule.damages:
        return False
    covered = area_covered(rule)
    is_ours = covered & area or not (covered and area)
    return bool(is_ours) and category in (rule.categories or [category])
