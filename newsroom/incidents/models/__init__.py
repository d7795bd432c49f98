from newsroom.incidents.models.incident import Event, Incident, Note, Region, Status
from newsroom.incidents.models.report import Fingerprint, Report, Turn, Ungrouped
from newsroom.incidents.models.verification import Contact, Permission, Verification

__all__ = [
    "Contact",
    "Event",
    "Fingerprint",
    "Incident",
    "Note",
    "Permission",
    "Region",
    "Report",
    "Status",
    "Turn",
    "Ungrouped",
    "Verification",
]
