from newsroom.incidents.models.incident import Event, Incident, Note, Region, Status
from newsroom.incidents.models.report import (
    AlertCheck,
    Fingerprint,
    GroupingLock,
    Report,
    Ungrouped,
)
from newsroom.incidents.models.verification import Contact, Permission, Verification

__all__ = [
    "AlertCheck",
    "Contact",
    "Event",
    "Fingerprint",
    "GroupingLock",
    "Incident",
    "Note",
    "Permission",
    "Region",
    "Report",
    "Status",
    "Ungrouped",
    "Verification",
]
