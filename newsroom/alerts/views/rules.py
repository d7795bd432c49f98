"""The team leads' pages for alert rules."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.alerts.forms import AlertRuleForm, ConditionsForm
from newsroom.alerts.models import AlertRule, Destination, DestinationKind
from newsroom.alerts.preview import History
from newsroom.web.confirming import confirmation_page
from newsroom.web.repeats import safe_to_repeat


@role_required(Role.TEAM_LEAD)
@require_safe
def rules(request: DeskRequest) -> HttpResponse:
    history = History()
    every_rule = AlertRule.objects.prefetch_related("destinations")
    rows = [(rule, len(history.preview(rule).firings)) for rule in every_rule]
    return render(request, "alerts/rules.html", {"rows": rows, "since": history.since})


@role_required(Role.TEAM_LEAD)
def edit(request: DeskRequest, id: int | None = None) -> HttpResponse:
    rule = None if id is None else get_object_or_404(AlertRule, id=id)
    browsers = Destination.objects.filter(kind=DestinationKind.BROWSER)
    initial = {} if rule else {"destinations": list(browsers)}
    form = AlertRuleForm(request.POST or None, instance=rule, initial=initial)
    if not form.save_if_current(form.save):
        return render(request, "alerts/rule.html", {"form": form, "rule_id": id})
    return redirect("alerts:rules")


@safe_to_repeat
@role_required(Role.TEAM_LEAD)
@require_POST
def preview(request: DeskRequest) -> HttpResponse:
    form = ConditionsForm(request.POST)
    found = History().preview(form.instance) if form.is_valid() else None
    return render(request, "alerts/preview.html", {"form": form, "preview": found})


@role_required(Role.TEAM_LEAD)
def remove(request: DeskRequest, id: int) -> HttpResponse:
    rule = get_object_or_404(AlertRule, id=id)
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Remove %(name)s?") % {"name": rule},
            consequence=_("It raises no more alerts. Those that it has raised stay in the log."),
            button=_("Remove"),
            back="alerts:rules",
        )
    rule.delete()
    return redirect("alerts:rules")
