"""The demo desk: invented posts, and a link that logs its visitor in."""

import random
import time
from pathlib import Path

from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from newsroom.accounts.models import Role, User
from newsroom.ops.demo_incidents import PLEA, RUMOURS, work_the_earlier_shift
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.sources.files import read_posts

POSTS = Path(__file__).with_name("demo_posts.jsonl")
NETWORK = "demo"  # cards mark this network's posts as invented
PICTURE_LINK = "example.com/p/"
OPENING_POSTS = 100
SECONDS_BETWEEN_POSTS = 1.5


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
            time.sleep(SECONDS_BETWEEN_POSTS)
        if OPENING_POSTS <= number < 2 * OPENING_POSTS:
            work_the_earlier_shift()
        post = IncomingPost(
            text,
            id=str(number),
            network=NETWORK,
            created_at=timezone.now(),
            author=f"demo{number}",
            media=(picture,) if PICTURE_LINK in text else (),
        )
        store_posts([post], source="demo", live=True)
    while True:  # a part that ends is started again
        time.sleep(3600)
