"""A team lead erasing a post by hand."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.posts.erasing import erase_by_hand
from newsroom.posts.models import Post
from newsroom.web.confirming import confirmation_page


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
@never_cache
def erase(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    page = reverse("desk:post", args=[post_id])
    if post.deleted_at:
        return redirect(page)
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Erase “%s”?") % Truncator(post.text or post.url or post.handle).chars(60),
            consequence=_(
                "Its text, pictures and author leave the desk, exports and later training. Its "
                "verdicts stay. This cannot be undone, and the post is never stored again."
            ),
            button=_("Erase"),
            back=page,
        )
    erase_by_hand(post, request.user)
    messages.success(request, _("The post is erased."))
    return redirect(page)
