"""Counting what X sends, against the daily cap."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from hashlib import blake2b

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from newsroom.db.bulk import insert_new
from newsroom.sources.models import Source, XBilled, XUsage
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
    """Count the posts and users in a reply that X bills, whether or not the desk keeps them."""
    data, includes = reply.members.get("data") or [], reply.child("includes")
    main = data if isinstance(data, list) else [data]
    post_ids = {str(post.get("id")) for post in main if isinstance(post, dict)}
    post_ids.update(post.text("id") for post in includes.children("tweets", "posts"))
    user_ids = {user.text("id") for user in includes.children("users")}
    if post_ids:
        with transaction.atomic():
            posts = _count_unbilled(source, "post", post_ids)
            today, _ = XUsage.objects.get_or_create(source=source, day=timezone.localdate())
            XUsage.objects.filter(id=today.id).update(
                posts=F("posts") + posts,
                rechecks=F("rechecks") + (posts if recheck else 0),
                users=F("users") + _count_unbilled(source, "user", user_ids),
            )
    return read_meter(source)


def _count_unbilled(source: Source, kind: str, ids: set[str]) -> int:
    """X bills an account for each post or user once in a UTC day, whichever source reads it."""
    day = timezone.now().astimezone(UTC).date()
    names = (f"{source.token} {day} {kind} {id}".encode(errors="replace") for id in ids)
    keys = (int.from_bytes(blake2b(name, digest_size=8).digest(), signed=True) for name in names)
    return insert_new(XBilled, [{"key": key} for key in sorted(keys)], day=day)


def next_day() -> datetime:
    return timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
