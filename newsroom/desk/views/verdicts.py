from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from classifier.labels import Verdict
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_for
from newsroom.posts.models import Annotation, Post
from newsroom.posts.verdicts import give_verdict, undo_verdict

NOT_FOR_US = "not_for_us"  # a button of its own, but a lead all the same


@role_required(Role.EDITOR)
@require_POST
def give(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=post_id)
    choice = request.POST.get("verdict", "")
    try:
        give_verdict(
            post,
            request.user,
            Verdict.LEAD if choice == NOT_FOR_US else choice,
            category=request.POST.get("category", ""),
            reason=request.POST.get("reason", ""),
            not_for_us=choice == NOT_FOR_US,
        )
    except ValidationError as error:
        return HttpResponseBadRequest(
            " ".join(error.messages), content_type="text/plain; charset=utf-8"
        )
    return _card(request, post)


@role_required(Role.EDITOR)
@require_POST
def undo(request: DeskRequest, annotation_id: int) -> HttpResponse:
    annotation = get_object_or_404(Annotation, pk=annotation_id, undoes__isnull=True)
    undo_verdict(annotation, request.user)
    return _card(request, annotation.post)


def _card(request: DeskRequest, post: Post) -> HttpResponse:
    [card] = cards_for([post], request.user)
    return render(request, "desk/card.html", {"card": card})
