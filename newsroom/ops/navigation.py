"""The five fixed entries, and the settings pages by role."""

from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from newsroom.accounts.models import Role


@dataclass(frozen=True)
class Entry:
    view: str
    label: Promise
    about: Promise | str = ""
    role: Role = Role.EDITOR  # the lowest that its page lets in
    icon: str = ""
    prefix: str = ""  # of other addresses that belong to it

    @cached_property
    def url(self) -> str:
        return reverse(self.view)

    def match_length(self, path: str) -> int:
        if path == self.url:
            return len(path)
        prefixes = [each for each in (self.url, self.prefix) if each not in ("", "/")]
        return max((len(each) for each in prefixes if path.startswith(each)), default=0)


SETTINGS = Entry("ops:settings", _("Settings"), icon="settings", prefix="/admin/")
SEARCH = Entry("desk:search", _("Search"))
FIXED = [
    Entry("home", _("Stories"), icon="stories", prefix="/incidents/"),
    Entry("desk:ranked", _("Posts"), icon="posts"),
    Entry("desk:board", _("Board"), icon="board"),
    Entry("alerts:log", _("Alerts"), icon="bell"),
    SETTINGS,
]

LEAD, ADMIN = Role.TEAM_LEAD, Role.ADMIN
GROUPS = {
    _("Tools"): [
        Entry("desk:judge", _("Judge a text"), _("Score a post that you found, and add it")),
        Entry("desk:teach", _("Teach"), _("The posts that the model would learn most from")),
        Entry(
            "official:events",
            _("Japan Meteorological Agency"),
            _("Earthquakes, eruptions and warnings in force"),
        ),
        Entry("uploads:list", _("Files"), _("Import and export posts")),
        Entry("desk:disagreements", _("Disagreements"), _("Rule where editors differ"), LEAD),
        Entry("dashboard:dashboard", _("Dashboard"), _("Volume, accuracy and waits"), LEAD),
    ],
    _("This desk"): [
        Entry("live:sources", _("Sources"), _("Where posts come from")),
        Entry(
            "rules:queries", _("Rules"), _("Queries, phrases and accounts"), LEAD, prefix="/rules/"
        ),
        Entry("alerts:rules", _("Alert rules"), _("What raises an alert"), LEAD),
        Entry("alerts:destinations", _("Addresses"), _("Where alerts are sent"), ADMIN),
        Entry("incidents:region", _("Our prefectures"), _("The area that the desk covers"), LEAD),
        Entry("places:files", _("Places"), _("Municipalities and stations for the map"), ADMIN),
        Entry("ops:status", _("System status"), _("Whether every part is working")),
    ],
    _("Model"): [
        Entry(
            "admin:training_run_changelist",
            _("Training runs"),
            _("Retrain on the desk's verdicts"),
            ADMIN,
            prefix="/admin/training/",
        ),
        Entry(
            "admin:versions_version_changelist",
            _("Model versions"),
            _("Promote a model, or roll back"),
            ADMIN,
        ),
        Entry(
            "admin:training_threshold_changelist",
            _("Threshold"),
            _("The score that makes a lead"),
            ADMIN,
        ),
    ],
    _("People"): [
        Entry(
            "admin:accounts_user_changelist", _("Users"), _("Add people and set their roles"), ADMIN
        ),
        Entry(
            "admin:accounts_loginpolicy_changelist",
            _("Login policy"),
            _("Whether a second factor is required"),
            ADMIN,
        ),
        Entry(
            "admin:audit_entry_changelist", _("Audit log"), _("Who changed what, and when"), ADMIN
        ),
    ],
    _("Your account"): [
        Entry(
            "accounts:preferences",
            _("Preferences"),
            _("Language, theme and password"),
            prefix="/password/",
        ),
        Entry("api:tokens", _("API tokens"), _("Let a program act as you"), prefix="/api/"),
    ],
}


def groups_for(role: int) -> list[tuple[Promise, list[Entry]]]:
    allowed = [(name, [e for e in entries if e.role <= role]) for name, entries in GROUPS.items()]
    return [(name, entries) for name, entries in allowed if entries]


def entry_at(path: str) -> Entry | None:
    """The entry whose address shares the longest beginning with `path`."""
    entries = [*FIXED, SEARCH, *(entry for group in GROUPS.values() for entry in group)]
    closest = max(entries, key=lambda entry: entry.match_length(path))
    return closest if closest.match_length(path) else None
