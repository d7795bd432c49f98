"""The panel in which a post is verified and its author contacted."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.incidents.models import Incident, Verification
from newsroom.incidents.verification import (
    AlreadyContacted,
    contacts_by_post,
    record_contact,
    verify,
)
from newsroom.posts.models import Post
from newsroom.stories.forms import VerificationForm


@role_required(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def verification(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    if request.method != "POST":
        return _panel(request, post)
    form = _form(post, request.POST)
    if form.is_valid():
        try:
            verify(post, request.user, **{n: form.cleaned_data[n] for n in form.changed_data})
        except ValidationError as error:
            form.add_error(None, error.messages)
    if form.errors:
        return _panel(request, post, form=form)
    post.refresh_from_db()
    return trigger_client_event(_panel(request, post, saved=True), "post-checked")


@role_required(Role.EDITOR)
@require_POST
def contact(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    context = {}
    try:
        record_contact(post, request.user, anyway="anyway" in request.POST)
    except AlreadyContacted as warning:
        context["warning"] = warning.message
    return render(request, "incidents/contact.html", _contact(request, post) | context)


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
