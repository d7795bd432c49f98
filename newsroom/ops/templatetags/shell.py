"""What the frame of a page shows: the navigation, and a new desk's checklist."""

from typing import Any

from django import template
from django.http import HttpRequest

from newsroom.accounts.models import User
from newsroom.ops import checklist, navigation

register = template.Library()


@register.simple_tag
def menu_for(request: HttpRequest, user: User) -> dict[str, Any]:
    current = navigation.entry_at(request.path)
    is_setting = current not in (None, navigation.SEARCH, *navigation.FIXED)
    return {
        "fixed": navigation.FIXED,
        "groups": navigation.groups_for(user.role),
        "current": current,
        "is_setting": is_setting,
        "section": navigation.SETTINGS if is_setting else current,
    }


@register.simple_tag
def setup_progress(user: User) -> dict[str, int] | None:
    """For the admin of a new desk, while a step is left."""
    if not (user.is_admin and checklist.is_new_desk()):
        return None
    done = [step.done for step in checklist.steps()]
    return None if all(done) else {"done": sum(done), "total": len(done)}


@register.inclusion_tag("ops/checklist.html", takes_context=True)
def setup_checklist(context: template.Context) -> dict[str, Any]:
    return {"steps": checklist.steps(), "user": context["user"]}
