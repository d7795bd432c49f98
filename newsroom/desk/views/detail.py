"""A post's page, with its copies, its author's other posts and reverse image searches."""

from urllib.parse import quote

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_for
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted
from newsroom.web.starter_names import shown_name


@role_required(Role.EDITOR)
@require_safe
@never_cache
def detail(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    copies = earliest_copies(post)
    by_author = [other for other in by_same_author(post) if other not in copies]
    card, *others = cards_for([post, *copies, *by_author], request.user)
    verdicts = Annotation.objects.filter(post=post).exclude(verdict="")
    corrections = post.corrections.exclude(field="").select_related("editor", "undone_by")
    context = {
        "post": post,
        "card": card,
        "model_name": shown_name(post.model_name),
        "copies": others[: len(copies)],
        "by_author": others[len(copies) :],
        "image_searches": image_searches(post),
        "history": verdicts.select_related("editor", "undone_by").order_by("-id"),
        "corrections": corrections.order_by("-id") if post.corrected_at else (),
    }
    return render(request, "desk/detail.html", context)


MAX_SHOWN = 10
MAX_READ = 2_000  # posts of a much-copied text, in the order received
IMAGE_SEARCHES = {
    "Google Lens": "https://lens.google.com/uploadbyurl?url=",
    "TinEye": "https://tineye.com/search?url=",
    "Yandex": "https://yandex.com/images/search?rpt=imageview&url=",
}


def by_same_author(post: Post) -> list[Post]:
    """The latest, on the same network: elsewhere the handle may be somebody else's."""
    if not post.author:
        return []
    # `network=` would make SQLite scan every post of that network.
    others = Post.objects.present().filter(author=post.author, network__iexact=post.network)
    return list(others.exclude(pk=post.pk).order_by("-created_at", "-id")[:MAX_SHOWN])


def earliest_copies(post: Post) -> list[Post]:
    copies = without_muted(Post.objects.present().filter(copy_key=post.copy_key))
    first = copies.exclude(pk=post.pk).order_by("id").values("id")[:MAX_READ]
    return list(Post.objects.filter(id__in=first).order_by("created_at", "id")[:MAX_SHOWN])


def image_searches(post: Post) -> list[dict[str, str]]:
    """For each picture or video still, a link by the name of each service."""
    stills = [
        item["url"] if item["kind"] == "image" else item.get("preview_url") for item in post.media
    ]
    return [
        {name: start + quote(still, safe="") for name, start in IMAGE_SEARCHES.items()}
        for still in stills
        if still
    ]
