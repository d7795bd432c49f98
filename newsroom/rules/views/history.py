"""The history of changes, and reverting one."""

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.rules.changes import revert_change
from newsroom.rules.edits import describe, expiry_notes
from newsroom.rules.models import (
    Change,
    RuleKind,
)
from newsroom.rules.views.responses import refuse, report

PAGE_SIZE = 30


@role_required(Role.TEAM_LEAD)
@require_safe
def history(request: DeskRequest) -> HttpResponse:
    changes = (
        Change.objects.defer("edits", "removed_matches").select_related("user").order_by("-id")
    )
    if (subject := request.GET.get("subject")) in RuleKind.values:
        changes = changes.filter(subject=subject)
    reverted = changes.annotate(reverted_in=F("reverted_by"))
    page = Paginator(reverted, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [(change, describe(change), change.count - len(change.sample)) for change in page],
        "subjects": RuleKind,
        "subject": subject,
    }
    return render(request, "rules/history.html", context)


@role_required(Role.TEAM_LEAD)
@require_POST
def revert(request: DeskRequest, change_id: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=change_id)
    try:
        reverting = revert_change(change, request.user)
    except ValidationError as error:
        return refuse(request, error.messages, "rules:history")
    message = " ".join([_("Reverted."), *expiry_notes(change, reverting)])
    if left := change.count - reverting.count:
        message += " " + _("Left as they are, because of later changes: %d.") % left
    return report(request, message, "rules:history")
