"""The demo desk: invented posts, and a link that logs its visitor in."""

import random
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
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.sources.files import read_posts

POSTS = Path(__file__).with_name("demo_posts.jsonl")
NETWORK = "demo"  # cards mark this network's posts as invented
PICTURE_LINK = "example.com/p/"
OPENING_POSTS = 100
SECONDS_BETWEEN_POSTS = 1.5

COLLEAGUE = "day_shift"
_PLEA = "助けてください。{}です。家が土砂に埋まって母が下敷きになり動けません。救助をお願いします"
_ADDRESSES = (
    "広島市安佐南区八木3丁目",
    "呉市天応1-2",
    "岩国市周東町4-5",
    "松江市西川津町6",
    "倉敷市真備町7-8",
)
PLEA, *_COPIES = map(_PLEA.format, _ADDRESSES)
RUMOURS = [
    *_COPIES,
    "千秋公園でクマに人が襲われたってのはデマです。目撃だけでけが人はいないそう #秋田",
]


def entrance_token() -> str:
    """Unguessable, since each demo has a secret key of its own."""
    return salted_hmac("demo entrance", "", algorithm="sha256").hexdigest()[:32]


def entrance_path() -> str:
    return reverse("ops:demo", args=[entrance_token()])


def demo_user() -> User:
    return User.objects.get_or_create(username="demo", defaults={"role": Role.ADMIN})[0]


def replay(site: str) -> None:
    """Store the texts one by one, as a live source would. The model alone judges them."""
    texts = [line.text for line in read_posts(POSTS) if isinstance(line, IncomingPost)]
    random.Random(0).shuffle(texts)
    texts.insert(OPENING_POSTS // 2, PLEA)
    texts[2 * OPENING_POSTS : 2 * OPENING_POSTS] = RUMOURS  # rumours follow the event
    picture = Media("image", site + static("img/invented.svg"))
    done = Post.objects.filter(network=NETWORK).count()
    for number, text in enumerate(texts[done:], start=done):
        if number >= OPENING_POSTS:
            checkpoint(pause=SECONDS_BETWEEN_POSTS)
        if OPENING_POSTS <= number < 2 * OPENING_POSTS:
            add_colleague_activity()
        post = IncomingPost(
            text,
            id=str(number),
            network=NETWORK,
            created_at=timezone.now(),
            author=f"demo{number}",
            media=(picture,) if PICTURE_LINK in text else (),
        )
        store_posts([post], source="demo", live=True)


@transaction.atomic
def add_colleague_activity() -> None:
    """Once, as soon as there is an incident with pictures and several witnesses."""
    ready = Incident.objects.open().filter(with_pictures__gt=0, witnesses__gt=1)
    if Note.objects.exists() or not (incident := ready.order_by("-witnesses").first()):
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
