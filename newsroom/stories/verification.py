"""The panel in which a post is verified and its author contacted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role
from newsroom.incidents.models import Incident, Verification
from newsroom.incidents.verification import (
    AlreadyContacted,
    contacts_by_post,
    record_contact,
    verify,
)
from newsroom.posts.fetching import PostGone, lock_posts
from newsroom.posts.models import Post
from newsroom.stories.forms import VerificationForm


def post_view(view: Callable[[DeskRequest, Post], HttpResponse]) -> View:
    """Look up the view's post, and say so if it is gone, or goes while the view runs."""

    @wraps(view)
    def with_post(request: DeskRequest, post_id: int) -> HttpResponse:
        try:
            return view(request, _stored(post_id))
        except PostGone as error:
            status = 200 if request.htmx else 404  # htmx would not show the body of a 404
            return render(request, "incidents/post_gone.html", {"error": error}, status=status)

    return with_post


@role_required(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@post_view
def verification(request: DeskRequest, post: Post) -> HttpResponse:
    if request.method != "POST":
        return _panel(request, post)
    form = _form(post, request.POST)
    if form.is_valid():
        try:
            with _saving_for(post):
                verify(post, request.user, **{n: form.cleaned_data[n] for n in form.changed_data})
        except ValidationError as error:
            form.add_error(None, error.messages)
    post = _stored(post.pk)
    if form.errors:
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


def _form(post: Post, data: Any = None) -> VerificationForm:
    initial = dict(Verification.objects.filter(post=post).values().first() or {})
    return VerificationForm(data, initial=initial, auto_id=f"%s-{post.pk}", label_suffix="")


def _contact(request: DeskRequest, post: Post) -> dict[str, Any]:
    contacts = contacts_by_post([post])[post.pk]
    own = any((each.editor, each.post_id) == (request.user, post.pk) for each in contacts)
    return {"post": post, "contacts": contacts, "may_write": own}


def _panel(request: DeskRequest, post: Post, **context: Any) -> HttpResponse:
    incident = Incident.objects.listed().filter(reports__post=post).first()
    context = {"form": _form(post), "incident": incident} | _contact(request, post) | context
    return render(request, "incidents/verification.html", context)
