"""The panel in which a post is verified and its author contacted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role
from newsroom.incidents.models import Incident
from newsroom.incidents.verification import (
    AlreadyContacted,
    contacts_by_post,
    record_contact,
    verify,
)
from newsroom.posts.fetching import PostGone, lock_posts
from newsroom.posts.models import Post
from newsroom.stories.forms import VerificationForm
from newsroom.web.stale_forms import typed_values


def post_view(view: Callable[[DeskRequest, Post], HttpResponse]) -> View:
    """Look up the view's post, and say so if it is gone, or goes while the view runs."""

    @wraps(view)
    def with_post(request: DeskRequest, post_id: int) -> HttpResponse:
        try:
            return view(request, _stored(post_id))
        except PostGone as error:
            status = 200 if request.htmx else 404  # htmx would not show the body of a 404
            context = {"error": error, "typed": typed_values(request)}
            return render(request, "incidents/post_gone.html", context, status=status)

    return with_post


@role_required(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@post_view
def verification(request: DeskRequest, post: Post) -> HttpResponse:
    if request.method != "POST":
        return _panel(request, post)
    form = VerificationForm(post, request.POST)

    def save() -> None:
        with _saving_for(post):
            verify(post, request.user, **form.cleaned_data)

    saved = form.save_if_current(save)
    post = _stored(post.pk)
    if not saved:
        return _panel(request, post, form=form)
    return trigger_client_event(_panel(request, post, saved=True), "post-checked")


@role_required(Role.EDITOR)
@require_POST
@post_view
def contact(request: DeskRequest, post: Post) -> HttpResponse:
    context = {}
    try:
        with _saving_for(post):
            record_contact(post, request.user, anyway="anyway" in request.POST)
    except AlreadyContacted as warning:
        context["warning"] = warning.message
    return render(request, "incidents/contact.html", _contact(request, post) | context)


def _stored(post_id: int) -> Post:
    if not (post := Post.objects.filter(pk=post_id).first()):
        raise PostGone
    return post


@contextmanager
def _saving_for(post: Post) -> Iterator[None]:
    """Roll back and raise `PostGone` if retention removed the post first.

    The post is locked last, because grouping takes its own lock before it locks any post.
    """
    with transaction.atomic():
        yield
        lock_posts([post.pk])


def _contact(request: DeskRequest, post: Post) -> dict[str, Any]:
    contacts = contacts_by_post([post])[post.pk]
    own = any((each.editor, each.post_id) == (request.user, post.pk) for each in contacts)
    return {"post": post, "contacts": contacts, "may_write": own}


def _panel(request: DeskRequest, post: Post, **context: Any) -> HttpResponse:
    incident = Incident.objects.listed().filter(reports__post=post).first()
    history = post.verification_changes.select_related("editor").reverse()
    shown = {"form": VerificationForm(post), "incident": incident, "history": history}
    return render(request, "incidents/verification.html", shown | _contact(request, post) | context)
