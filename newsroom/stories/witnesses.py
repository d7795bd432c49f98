"""Following a witness, and deciding on offered footage. Each view answers with its fragment."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.incidents import following, offers
from newsroom.incidents.models import Incident
from newsroom.incidents.templatetags.matching import follow_witness
from newsroom.posts.models import Post
from newsroom.stories.verification import post_view


@role_required(Role.EDITOR)
@require_POST
@post_view
def follow(request: DeskRequest, post: Post) -> HttpResponse:
    context = {}
    try:
        if "stop" in request.POST:
            following.stop_following(post)
        else:
            following.follow_witness(post, request.user)
    except ValidationError as error:
        context["refusal"] = error.message
    return render(request, "incidents/follow.html", follow_witness(post) | context)


@role_required(Role.EDITOR)
@require_POST
def offer(request: DeskRequest, incident_id: int, post_id: int) -> HttpResponse:
    incident, context = get_object_or_404(Incident, pk=incident_id), {}
    try:
        if "decline" in request.POST:
            offers.decline_offer(incident, post_id)
        else:
            offers.accept_offer(incident, request.user, post_id)
    except ValidationError as error:
        context["refusal"] = error.message
    incident = incident.merged_into or incident
    shown = {"incident": incident, "offers": offers.offers_on(incident)}
    return render(request, "incidents/offers.html", shown | context)
