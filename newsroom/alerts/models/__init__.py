from newsroom.alerts.models.alert import Alert, Cursor, Reason
from newsroom.alerts.models.delivery import Delivery, Form, Problem, State
from newsroom.alerts.models.destination import Destination, Kind
from newsroom.alerts.models.outage import Outage, Subject
from newsroom.alerts.models.rule import AlertRule, Reach

__all__ = [
    "Alert",
    "AlertRule",
    "Cursor",
    "Delivery",
    "Destination",
    "Form",
    "Kind",
    "Outage",
    "Problem",
    "Reach",
    "Reason",
    "State",
    "Subject",
]
