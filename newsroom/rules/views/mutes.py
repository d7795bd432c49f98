"""Muting and unmuting authors."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from classifier.labels import Verdict
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.posts.models import Annotation, Post
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import MuteForm
from newsroom.rules.models import (
    Mute,
)
from newsroom.rules.views.responses import PAGE_SIZE, in_dialog, report


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def mutes(request: DeskRequest) -> HttpResponse:
    form = MuteForm(request.POST or None)
    if form.save_as(request.user):
        message = _("Muted %s.") % form.instance
        if not Post.objects.filter(author=form.instance.author).exists():
            message += " " + _("No stored post has exactly this handle, so check its spelling.")
        return report(request, message, "rules:mutes", form.change)
    if in_dialog(request):
        return render(request, "rules/dialog_mute.html", {"form": form})
    page = Paginator(Mute.objects.order_by("-id"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "rules/mutes.html", {"form": form, "page": page})


@role_required(Role.TEAM_LEAD)
@require_safe
def mute_dialog(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post.objects.exclude(author=""), pk=post_id)
    author = {"author": post.author, "network": post.network}
    leads = Annotation.objects.settled().filter(
        verdict=Verdict.LEAD, post__in=Post.objects.filter(**author)
    )
    form = MuteForm(initial=author, auto_id="dialog_%s")
    return render(request, "rules/dialog_mute.html", {"form": form, "leads": leads.count()})


@role_required(Role.TEAM_LEAD)
@require_POST
def unmute(request: DeskRequest, mute_id: int) -> HttpResponse:
    if not (mute := Mute.objects.filter(pk=mute_id).first()):
        return report(
            request, _("That mute has ended already."), "rules:mutes", level=messages.INFO
        )
    remove_rules([mute], request.user)
    return report(request, _("%s is no longer muted.") % mute, "rules:mutes")
