"""Judged posts for the grouping, with real places but no model."""

import itertools
import time
from datetime import timedelta

from django.utils import timezone

from classifier.judgement import Judgement
from classifier.signals.circumstances import circumstances_of
from classifier.signals.places.gazetteer import packaged_gazetteer
from newsroom.db.bulk import update_rows
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import AlertCheck, Incident
from newsroom.incidents.queue import group_judged
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.priority import prioritised
from newsroom.posts.storing import store_posts
from newsroom.scoring.batches import columns_of
from newsroom.scoring.judge import Finding

PLEA = "助けてください。{}です。家が崩れて母が下敷きになっていて動けません"
IN_DANGER = {"harm": "in_danger", "importance": "urgent", "priority": 4}
TOWNS = ["輪島市河井町", "七尾市石崎町", "氷見市朝日本町", "石川県川永市宮の区", "新潟市西区寺尾"]
# In place of the model's subject head: the first of these that a post has.
SUBJECT_WORDS = {
    "停電": "blackout",
    "断水": "water",
    "圏外": "network",
    "冠水": "flood",
    "浸水": "flood",
    "土砂": "landslide",
    "倒壊": "collapse",
    "陥没": "collapse",
    "クマ": "animal",
}
_numbers = itertools.count(time.time_ns())  # several processes may add posts to one desk


def judge(posts, category="fire", verdict="lead", score=0.9, **heads):
    """As a worker would, with a model that sees the danger in `PLEA`."""
    rows = []
    for post in posts:
        marks = IN_DANGER if PLEA.partition("{}")[2] in post.text else {"priority": score}
        subjects = (name for word, name in SUBJECT_WORDS.items() if word in post.text)
        marks = marks | {"subject": next(subjects, None)}
        judgement = Judgement(score, verdict == "lead", verdict, category, **marks | heads)
        found = circumstances_of(post.text, judgement, packaged_gazetteer(), explain=True)
        rows.append({"id": post.pk, "lane": None} | columns_of(Finding(judgement, {}, found)))
    update_rows(Post, prioritised(rows))
    group_judged([post.pk for post in posts])


def arrive(
    texts, category="fire", *, ago=0, author=None, live=True, picture="", sent=None, **judged
):
    """They wait to be grouped. Each has its own author unless one is given. `ago` is minutes.

    `sent` has more fields of `IncomingPost`.
    """
    at, media = timezone.now() - timedelta(minutes=ago), (Media("image", picture),) * bool(picture)
    ids = [f"told-{next(_numbers)}" for _ in texts]
    incoming = [
        IncomingPost(text, id, created_at=at, author=author or id, media=media, **sent or {})
        for text, id in zip(texts, ids, strict=True)
    ]
    store_posts(incoming, source="test", live=live)
    posts = list(Post.objects.filter(external_id__in=ids).order_by("id"))
    judge(posts, category, **judged)
    return posts


def group():
    while group_next_batch():
        pass


def tell(text, category="fire", **options):
    """One post, grouped."""
    [post] = arrive([text], category, **options)
    group()
    return Post.objects.get(pk=post.pk)


def incident_of(post):
    return Incident.objects.get(reports__post=post)


def queued_for_alerts():
    """The incidents that have been queued for the alert rules since the last call."""
    incidents = {check.incident for check in AlertCheck.objects.all()}
    AlertCheck.objects.all().delete()
    return incidents
