"""Type-checked access to untrusted JSON."""

from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext_noop

from newsroom.formats.budget import spend
from newsroom.formats.messages import Translatable as _
from newsroom.posts.events import Event
from newsroom.posts.incoming import InvalidPost

Reading = Event | InvalidPost

MAX_COUNT = 2**31 - 1
_YEARS = range(1970, 9999)


class NotPublic(InvalidPost):
    def __init__(self) -> None:
        super().__init__(_("the post is not public"))


class Record:
    """A JSON object. A missing or null member reads as empty; a mistyped one raises `InvalidPost`.

    Where several names are given, they are spellings of one member and the first present counts.
    """

    def __init__(self, members: Any) -> None:
        if not isinstance(members, dict):
            raise InvalidPost(_("expected a JSON object"))
        spend()
        self.members: dict[str, Any] = members

    def __bool__(self) -> bool:
        return bool(self.members)

    def has(self, *names: str) -> bool:
        return any(self.members.get(name) is not None for name in names)

    def _typed(self, names: tuple[str, ...], kinds: tuple[type, ...], type_name: str) -> Any:
        for name in names:
            if (value := self.members.get(name)) is not None:
                if type(value) not in kinds:
                    raise InvalidPost(
                        _('"{name}" must be {kind}').format(name=name, kind=_(type_name))
                    )
                return value
        return kinds[0]()

    def text(self, *names: str) -> str:
        return self._typed(names, (str,), gettext_noop("a string"))

    def id(self, *names: str) -> str:
        """Required. A float is refused, since it has lost the last digits."""
        if not (found := str(self._typed(names, (str, int), gettext_noop("a string")))):
            raise InvalidPost(_('"{name}" is missing').format(name=names[0]))
        return found

    def flag(self, *names: str) -> bool:
        return self._typed(names, (bool,), gettext_noop("true or false"))

    def integer(self, *names: str) -> int:
        return self._typed(names, (int,), gettext_noop("a whole number"))

    def count(self, *names: str) -> int:
        """An invalid count, such as "100+" in old files, reads as 0 instead of raising."""
        counts = (self.members.get(name) for name in names)
        return next((min(n, MAX_COUNT) for n in counts if type(n) is int and n > 0), 0)

    def child(self, *names: str) -> "Record":
        return Record(self._typed(names, (dict,), gettext_noop("an object")))

    def values(self, *names: str) -> list[Any]:
        return self._typed(names, (list,), gettext_noop("a list"))

    def children(self, *names: str) -> list["Record"]:
        return [Record(item) for item in self.values(*names) if item is not None]

    def time(self, name: str, layout: str = "") -> datetime | None:
        """ISO 8601, or else the `strptime` layout."""
        if not (written := self.text(name)):
            return None
        try:
            if layout and not written[0].isdigit():
                time = datetime.strptime(written, layout)
            else:
                time = datetime.fromisoformat(written)
        except ValueError:
            time = None
        if not time or time.year not in _YEARS:
            raise InvalidPost(
                _('"{name}" is not a time: {value!r}').format(name=name, value=written[:40])
            )
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def point(self) -> tuple[float, float] | tuple[None, None]:
        """Latitude and longitude, from a GeoJSON point, which has them the other way round."""
        match self.values("coordinates"):
            case [int() | float() as lon, int() | float() as lat] if (
                abs(lat) <= 90 and abs(lon) <= 180
            ):
                return lat, lon
        return None, None


def check_length(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        message = _('"{name}" is longer than {limit:,} characters')
        raise InvalidPost(message.format(name=name, limit=limit))


def id_order(id: str) -> tuple[int, str]:
    """The sort key that puts a service's ids oldest first."""
    return len(id), id
