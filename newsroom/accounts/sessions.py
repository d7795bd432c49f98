"""Django's sessions and logins, with the two queries that every request begins with prepared."""

from datetime import datetime
from typing import Any

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.db.prepared import prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for data in _session_data(self.session_key, timezone.now()):
            return self.decode(data)
        return super().load()  # which forgets the key


class Backend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)


@prepared
def _user(id: int) -> QuerySet[User]:
    return User.objects.filter(pk=id)


@prepared
def _session_data(key: str | None, now: datetime) -> QuerySet[Session, str]:
    current = Session.objects.filter(session_key=key, expire_date__gt=now)
    return current.values_list("session_data", flat=True)
