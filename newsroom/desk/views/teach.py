from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_by_id
from newsroom.desk.forms import IdsField
from newsroom.training.teach_queue import teach_queue


@role_required(Role.EDITOR)
@require_safe
@never_cache
@vary_on_headers("HX-Request")
def queue(request: DeskRequest) -> HttpResponse:
    try:
        held = set(IdsField(required=False).clean(request.headers.get("Held-Posts")))
    except ValidationError as error:
        raise BadRequest from error
    ids = teach_queue()
    cards = cards_by_id([id for id in ids if id not in held], request.user)
    context = {"rows": [(id, cards.get(id)) for id in ids], "cause": not ids and "nothing_to_teach"}
    return render(request, "desk/feed_content.html" if request.htmx else "desk/teach.html", context)
