"""The JSON views behind cards: their current state, presence, verdicts, corrections and undos.

A change to several posts is saved for all of them or for none.
"""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from classifier.labels import Verdict
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.db.bulk import objects_by_id
from newsroom.desk.cards import cards_by_id
from newsroom.desk.forms import ID, IdsField
from newsroom.desk.presence import open_posts, record_closed_post, record_open_post
from newsroom.desk.pushed_cards import card_parts
from newsroom.desk.templatetags.macros import card_html
from newsroom.posts.corrections import correct_posts, undo_correction
from newsroom.posts.fetching import PostGone
from newsroom.posts.models import Annotation, Correction, Post
from newsroom.posts.verdicts import give_verdicts, undo_verdict
from newsroom.web.pushing import PartsResponse, Topic, pushed
from newsroom.web.repeats import safe_to_repeat


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(Topic.POSTS, Topic.INCIDENTS, shared=True)
def current(request: DeskRequest) -> HttpResponse:
    try:
        ids = IdsField().clean(request.GET.get("posts"))
    except ValidationError as error:
        return _error_response(error)
    return PartsResponse(card_parts(cards_by_id(ids, request.user).values(), request.user))


@safe_to_repeat
@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@never_cache
@pushed(Topic.PRESENCE, shared=True)
def presence(request: DeskRequest) -> HttpResponse:
    if request.method == "GET":
        return JsonResponse({"open": open_posts()})
    try:
        if "closed" in request.POST:
            record_closed_post(request.user, ID.clean(request.POST["closed"]))
        else:
            record_open_post(request.user, ID.clean(request.POST.get("open")))
    except ValidationError as error:
        return _error_response(error)
    return HttpResponse(status=204)


def _rendered_by_id(request: DeskRequest, ids: Sequence[int]) -> dict[int, str]:
    cards = cards_by_id(ids, request.user)
    return {id: card_html(card, request.user) for id, card in cards.items()}


def _error_response(error: ValidationError) -> HttpResponse:
    return JsonResponse({"error": " ".join(error.messages)}, status=400)


def _undeleted(ids: Sequence[int]) -> list[Post]:
    """Deleted posts are skipped, since their cards say so. Raises `PostGone` for a missing one."""
    posts = objects_by_id(ids, model=Post, only=("deleted_at", "model_name", "score", "lead"))
    if len(posts) < len(set(ids)):
        raise PostGone
    return [post for post in posts if not post.deleted_at]


NOT_FOR_US = "not_for_us"  # a button of its own, but a lead all the same


@role_required(Role.EDITOR)
@require_POST
def give(request: DeskRequest) -> HttpResponse:
    choice = request.POST.get("verdict", "")
    try:
        ids = IdsField().clean(request.POST.get("posts"))
        verdicts = give_verdicts(
            _undeleted(ids),
            request.user,
            Verdict.LEAD if choice == NOT_FOR_US else choice,
            category=request.POST.get("category", ""),
            reason=request.POST.get("reason", ""),
            not_for_us=choice == NOT_FOR_US,
            ruling=bool(request.POST.get("ruling")),
        )
    except ValidationError as error:
        return _error_response(error)
    given = {post_id: verdict.pk for post_id, verdict in verdicts.items()}
    return JsonResponse({"cards": _rendered_by_id(request, ids), "given": given})


@role_required(Role.EDITOR)
@require_POST
def undo(request: DeskRequest) -> HttpResponse:
    try:
        ids = IdsField().clean(request.POST.get("verdicts"))
        with transaction.atomic():
            verdicts = Annotation.objects.filter(pk__in=ids).order_by("id")
            post_ids = [undo_verdict(verdict, request.user).post_id for verdict in verdicts]
    except ValidationError as error:
        return _error_response(error)
    return JsonResponse({"cards": _rendered_by_id(request, post_ids)})


@role_required(Role.EDITOR)
@require_POST
def correct(request: DeskRequest) -> HttpResponse:
    field, value = request.POST.get("field", ""), request.POST.get("value", "")
    try:
        ids = IdsField().clean(request.POST.get("posts"))
        made = correct_posts([post.pk for post in _undeleted(ids)], request.user, field, value)
    except ValidationError as error:
        return _error_response(error)
    given = {post_id: correction.pk for post_id, correction in made.items()}
    return JsonResponse({"cards": _rendered_by_id(request, ids), "given": given})


@role_required(Role.EDITOR)
@require_POST
def undo_corrections(request: DeskRequest) -> HttpResponse:
    try:
        ids = IdsField().clean(request.POST.get("corrections"))
        with transaction.atomic():
            corrections = Correction.objects.filter(pk__in=ids).order_by("post")  # in lock order
            post_ids = [undo_correction(each, request.user).post_id for each in corrections]
    except ValidationError as error:
        return _error_response(error)
    return JsonResponse({"cards": _rendered_by_id(request, post_ids)})
