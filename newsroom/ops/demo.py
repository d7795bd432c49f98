"""The demo desk: an invented evening, and a link that logs its visitor in.

Its first three hours are stored at once. Then a fire breaks and an earthquake strikes, post by
post. The model alone judges them.
"""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, zip_longest
from pathlib import Path

from django.db import transaction
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from newsroom.accounts.models import Role, User
from newsroom.incidents import editing
from newsroom.incidents.models import Incident, Note, Permission, Status
from newsroom.incidents.verification import record_contact, verify
from newsroom.jobs.loop import checkpoint
from newsroom.official import invented
from newsroom.posts.choices import importances_from
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.rules.models import Mark, WatchedAccount

POSTS = Path(__file__).with_name("demo_posts.jsonl")
DISASTER = Path(__file__).with_name("demo_disaster.txt")
NETWORK = "demo"  # cards mark this network's posts as invented
PICTURE_LINK, NEWS_LINK = "example.com/p/", "example.com/n/"
COLLEAGUE, OUTLET = "day_shift", "demo_news"
SECONDS_BETWEEN_POSTS = 1.5

INTENSITIES = {
    "6+": ["焼津市", "吉田町"],
    "6-": ["牧之原市", "藤枝市", "静岡市清水区", "静岡市駿河区"],
    "5+": ["島田市", "御前崎市", "静岡市葵区", "西伊豆町"],
    "5-": ["掛川市", "松崎町"],
    "4": ["富士市", "沼津市"],
}
QUAKE_BULLETIN_AFTER, TSUNAMI_WARNING_AFTER = 8, 16  # posts since the first tremor


def entrance_token() -> str:
    """Unguessable, since each demo has a secret key of its own."""
    return salted_hmac("demo entrance", "", algorithm="sha256").hexdigest()[:32]


def entrance_path() -> str:
    return reverse("ops:demo", args=[entrance_token()])


def demo_user() -> User:
    return User.objects.get_or_create(username="demo", defaults={"role": Role.ADMIN})[0]


def replay(site: str) -> None:
    """Goes on from the last stored post."""
    picture = Media("image", site + static("img/invented.svg"))
    rows = [json.loads(line) for line in POSTS.read_text("utf-8").splitlines()]
    earlier = sorted((-row["minutes_ago"], row["text"]) for row in rows if "minutes_ago" in row)
    later = [row for row in rows if "minutes_ago" not in row]
    fire = [row["text"] for label in ("lead", "relay") for row in later if row["label"] == label]
    noise = [row["text"] for row in later if row["label"] == "noise"]
    disaster = [line for line in DISASTER.read_text("utf-8").splitlines() if line[0] != "#"]
    texts = list(_interleaved([*fire, *disaster], noise))

    stored = Post.objects.filter(network=NETWORK)
    if not stored.exists():
        _store_earlier(earlier, picture)
    done, struck = stored.count() - len(earlier), texts.index(disaster[0])
    for number, text in enumerate(texts[done:], start=done):
        checkpoint(pause=SECONDS_BETWEEN_POSTS)
        add_colleague_activity()
        store_posts([_post(f"b{number}", text, timezone.now(), picture)], source="demo", live=True)
        if number == struck + QUAKE_BULLETIN_AFTER:
            _report_quake(stored.get(external_id=f"b{struck}").created_at)
        if number == struck + TSUNAMI_WARNING_AFTER:
            invented.tsunami_warning(stored.get(external_id=f"b{struck}").created_at, ["静岡県"])


def _interleaved(reports: list[str], noise: list[str]) -> Iterator[str]:
    return filter(None, chain.from_iterable(zip_longest(reports, noise)))


def _post(id: str, text: str, at: datetime, picture: Media) -> IncomingPost:
    author = OUTLET if NEWS_LINK in text else f"demo_{id}"
    media = (picture,) if PICTURE_LINK in text else ()
    return IncomingPost(text, id=id, network=NETWORK, created_at=at, author=author, media=media)


def _store_earlier(texts: list[tuple[int, str]], picture: Media) -> None:
    """Each text has its time, in minutes from now. Not being live, they raise no alerts."""
    now = timezone.now()
    WatchedAccount.objects.get_or_create(author=OUTLET, network=NETWORK, mark=Mark.OUTLET)
    invented.warning(now - timedelta(minutes=115), "レベル４大雨危険警報", [("福岡県", "久留米市")])
    posts = [
        _post(f"a{number}", text, now + timedelta(minutes=minutes), picture)
        for number, (minutes, text) in enumerate(texts)
    ]
    store_posts(posts, source="demo", live=False)


def _report_quake(at: datetime) -> None:
    by_town = {("静岡県", town): step for step, towns in INTENSITIES.items() for town in towns}
    invented.quake(at, epicentre="駿河湾", point=(34.75, 138.5), magnitude=7.1, intensities=by_town)


@transaction.atomic
def add_colleague_activity() -> None:
    """Once, as soon as there is a newsworthy incident with pictures and several witnesses."""
    ready = Incident.objects.open().filter(with_pictures__gt=0, witnesses__gt=1, handled=False)
    if Note.objects.filter(editor__username=COLLEAGUE).exists() or not (
        incident := ready.filter(importance__in=importances_from("news")).order_by("-rank").first()
    ):
        return
    colleague = User.objects.get_or_create(username=COLLEAGUE)[0]
    editing.set_status(incident, colleague, Status.CHECKING)
    editing.assign(incident, colleague, colleague)
    editing.add_note(incident, colleague, "（デモ）関係機関に照会中。写真は1枚だけ使用許諾あり。")
    post = incident.reports.filter(pictures=True).earliest("at").post
    record_contact(post, colleague)
    verify(
        post,
        colleague,
        state="verified",
        note="（デモ）本人と通話し、撮影場所を確認",
        permission=Permission.GRANTED,
        credit="視聴者提供",
    )
