"""Verdicts on one post or many. Either all are saved or none."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from classifier.labels import Verdict
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.forms import IdsField
from newsroom.desk.views.polls import refusal, rendered_cards
from newsroom.posts.fetching import PostGone, posts_by_id
from newsroom.posts.models import Annotation
from newsroom.posts.verdicts import give_verdicts, undo_verdict

NOT_FOR_US = "not_for_us"  # a button of its own, but a lead all the same


@role_required(Role.EDITOR)
@require_POST
def give(request: DeskRequest) -> HttpResponse:
    choice = request.POST.get("verdict", "")
    try:
        ids = IdsField().clean(request.POST.get("posts"))
        posts = posts_by_id(ids)
        if len(posts) < len(set(ids)):
            raise PostGone
        verdicts = give_verdicts(
            [post for post in posts if not post.deleted_at],  # their cards say they were deleted
            request.user,
            Verdict.LEAD if choice == NOT_FOR_US else choice,
            category=request.POST.get("category", ""),
            reason=request.POST.get("reason", ""),
            not_for_us=choice == NOT_FOR_US,
            ruling=bool(request.POST.get("ruling")),
        )
    except ValidationError as error:
        return refusal(error)
    given = {post_id: verdict.pk for post_id, verdict in verdicts.items()}
    return JsonResponse({"cards": rendered_cards(request, ids), "given": given})


@role_required(Role.EDITOR)
@require_POST
def undo(request: DeskRequest) -> HttpResponse:
    try:
        ids = IdsField().clean(request.POST.get("verdicts"))
        with transaction.atomic():
            verdicts = Annotation.objects.filter(pk__in=ids).order_by("id")
            post_ids = [undo_verdict(verdict, request.user).post_id for verdict in verdicts]
    except ValidationError as error:
        return refusal(error)
    return JsonResponse({"cards": rendered_cards(request, post_ids)})
