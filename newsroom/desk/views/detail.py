from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_for
from newsroom.desk.post_context import by_same_author, earliest_copies, image_searches
from newsroom.posts.models import Annotation, Post


@role_required(Role.EDITOR)
@require_safe
@never_cache
def detail(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    copies = earliest_copies(post)
    by_author = [other for other in by_same_author(post) if other not in copies]
    card, *others = cards_for([post, *copies, *by_author], request.user)
    verdicts = Annotation.objects.filter(post=post).exclude(verdict="")
    context = {
        "post": post,
        "card": card,
        "copies": others[: len(copies)],
        "by_author": others[len(copies) :],
        "image_searches": image_searches(post),
        "history": verdicts.select_related("editor", "undone_by").order_by("-id"),
    }
    return render(request, "desk/detail.html", context)
