"""Counting what X sends, against the daily cap."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal

from django.db.models import F, Sum
from django.utils import timezone

from newsroom.sources.models import Source, XUsage
from newsroom.sources.networks.record import Record

# X's pay-per-use prices, in US dollars.
POST_PRICE = Decimal("0.005")
USER_PRICE = Decimal("0.01")
WARNING_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Meter:
    """One source's usage today."""

    posts: int
    rechecks: int
    users: int
    cap: int | None
    lifted_until: datetime | None

    @property
    def left(self) -> int | None:
        """None where nothing limits it."""
        return None if self.cap is None or self.lifted_until else max(0, self.cap - self.posts)

    @property
    def reached(self) -> bool:
        return self.left == 0

    @property
    def warns(self) -> bool:
        return self.left is not None and self.posts >= WARNING_SHARE * (self.cap or 0)

    @property
    def cost(self) -> Decimal:
        return cost_of(self.posts, self.users)

    @property
    def cost_at_cap(self) -> Decimal | None:
        """If every post has an author of its own."""
        return cost_of(self.cap, self.cap) if self.cap else None


def cost_of(posts: int, users: int) -> Decimal:
    return posts * POST_PRICE + users * USER_PRICE


def read_meter(source: Source) -> Meter:
    """From the database, so that a lifted cap reaches a running reader."""
    settings = Source.objects.filter(id=source.id).values_list("daily_cap", "cap_lifted_until")
    cap, lifted_until = settings.first() or (0, None)
    if lifted_until and lifted_until <= timezone.now():
        lifted_until = None
    today = XUsage.objects.filter(source=source, day=timezone.localdate()).first() or XUsage()
    return Meter(today.posts, today.rechecks, today.users, cap, lifted_until)


def cost_this_month(source: Source) -> Decimal:
    month = XUsage.objects.filter(source=source, day__gte=timezone.localdate().replace(day=1))
    return cost_of(**month.aggregate(posts=Sum("posts", default=0), users=Sum("users", default=0)))


def charge(source: Source, reply: Record, *, recheck: bool = False) -> Meter:
    """Count every post and user in a reply, whether or not the desk keeps it."""
    data, includes = reply.members.get("data") or [], reply.child("includes")
    main = data if isinstance(data, list) else [data]
    ids = {str(post.get("id")) for post in main if isinstance(post, dict)}
    ids.update(post.text("id") for post in includes.children("tweets", "posts"))
    if ids:
        today, _ = XUsage.objects.get_or_create(source=source, day=timezone.localdate())
        XUsage.objects.filter(id=today.id).update(
            posts=F("posts") + len(ids),
            rechecks=F("rechecks") + (len(ids) if recheck else 0),
            users=F("users") + len(includes.values("users")),
        )
    return read_meter(source)


def next_day() -> datetime:
    return timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
