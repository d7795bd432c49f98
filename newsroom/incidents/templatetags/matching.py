"""The fragments that show offered footage, and whether a witness is followed."""

from typing import Any

from django import template

from newsroom.incidents import following
from newsroom.incidents.models import Incident
from newsroom.incidents.offers import offers_on
from newsroom.posts.models import Post

register = template.Library()


@register.inclusion_tag("incidents/offers.html", takes_context=True)
def offered_posts(context: template.Context, incident: Incident) -> dict[str, Any]:
    return {"incident": incident, "offers": offers_on(incident), "user": context["user"]}


@register.inclusion_tag("incidents/follow.html")
def follow_witness(post: Post) -> dict[str, Any]:
    return {
        "post": post,
        "follow": following.current_follow(post),
        "can_follow": following.can_follow(post),
        "hours": following.FOLLOW_HOURS,
    }
