"""Scoring a pasted text, and adding it as a post."""

import hashlib

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role, User
from newsroom.desk.cards import preview_card
from newsroom.desk.forms import TypedTextForm
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.scoring.judge_requests import NotJudged, judge_texts


@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def judge(request: DeskRequest) -> HttpResponse:
    form = TypedTextForm(request.POST if request.method == "POST" else None, label_suffix="")
    card = None
    if form.is_valid():
        text = form.cleaned_data["text"]
        if "add" in request.POST:
            post, is_new = add_found_post(request.user, text, form.cleaned_data["url"])
            messages.success(
                request,
                _("The post has been added.") if is_new else _("This post was added before."),
            )
            return redirect("desk:post", post.pk)
        try:
            card = preview_card(text, *judge_texts([text]))
        except NotJudged as error:
            form.add_error(None, str(error))
    return render(request, "desk/judge.html", {"form": form, "card": card})


NETWORK = "found"


def add_found_post(editor: User, text: str, url: str) -> tuple[Post, bool]:
    """The post, and whether it is new. Its source is the name of whoever found it first."""
    id = hashlib.blake2b(f"{url}\n{text}".encode(), digest_size=12).hexdigest()
    found = IncomingPost(text, id=id, network=NETWORK, url=url)
    same = Post.objects.filter(network=NETWORK, external_id=id)
    if post := same.first():
        return post, False
    stored = store_posts([found], source=editor.username, live=True).stored
    return same.get(), bool(stored)  # retention leaves a post that waits to be scored
