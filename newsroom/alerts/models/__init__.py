from newsroom.alerts.models.alert import Alert, AlertReason
from newsroom.alerts.models.delivery import Delivery, DeliveryKind, DeliveryProblem, DeliveryState
from newsroom.alerts.models.destination import Destination, DestinationKind
from newsroom.alerts.models.outage import Outage, OutageSubject
from newsroom.alerts.models.rule import AlertRule, Reach

__all__ = [
    "Alert",
    "AlertReason",
    "AlertRule",
    "Delivery",
    "DeliveryKind",
    "DeliveryProblem",
    "DeliveryState",
    "Destination",
    "DestinationKind",
    "Outage",
    "OutageSubject",
    "Reach",
]
