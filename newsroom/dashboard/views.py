"""The dashboard page."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.dashboard import figures
from newsroom.dashboard.figures import DEFAULT_DAYS, PERIODS, period_of
from newsroom.training.figures import missed_leads


@role_required(Role.TEAM_LEAD)
@require_safe
def dashboard(request: DeskRequest) -> HttpResponse:
    days = next((days for days in PERIODS if str(days) == request.GET.get("days")), DEFAULT_DAYS)
    period = period_of(days)
    context = {
        "days": days,
        "periods": PERIODS,
        "over_time": [
            figures.lead_time(period).columns(),
            figures.volume(period).columns(),
            figures.time_to_verdict(period).lines(),
            figures.precision(period).lines(),
        ],
        "totals": [
            figures.leads_by_category(period).bars(),
            missed_leads(period.start).bars(),
            figures.query_yield(period).bars(),
        ],
    }
    return render(request, "dashboard/dashboard.html", context)
