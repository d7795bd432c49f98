"""The list of sources, the pages that set one up, and the buttons beside it."""

from itertools import islice

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.posts.incoming import FEED_NETWORKS
from newsroom.sources.live import control
from newsroom.sources.live.control import LIFT_HOURS
from newsroom.sources.live.readers import delete_account_rules, try_source
from newsroom.sources.live.views.forms import DraftForm, FeedForm, RulesForm, SourceForm
from newsroom.sources.live.x.meter import cost_this_month, read_meter
from newsroom.sources.live.x.rules import MAX_RULES, save_rules
from newsroom.sources.models import SOCIAL_KINDS, Source, SourceKind
from newsroom.web.confirming import confirmation_page
from newsroom.web.pushing import pushed
from newsroom.web.stale_forms import FIELD


@sensitive_post_parameters("token")
@role_required(Role.ADMIN)
def add(request: DeskRequest, kind: str) -> HttpResponse:
    if kind not in SourceKind.values or kind in FEED_NETWORKS:
        raise Http404
    form = SourceForm(request.POST or None, instance=Source(kind=kind))
    if not form.is_valid():
        return render(request, "live/form.html", {"form": form, "source": form.instance})
    source = form.save()
    return redirect("live:rules", source.id) if source.is_x else redirect("live:sources")


@sensitive_post_parameters("token")
@role_required(Role.ADMIN)
def edit(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.exclude(kind__in=FEED_NETWORKS), id=id)
    form = SourceForm(request.POST or None, instance=source)
    if not form.save_if_current(lambda: control.reconfigure(source, form.cleaned_data)):
        return render(request, "live/form.html", {"form": form, "source": source})
    return redirect("live:sources")


@role_required(Role.TEAM_LEAD)
def add_feed(request: DeskRequest, kind: str) -> HttpResponse:
    if kind not in FEED_NETWORKS:
        raise Http404
    source = Source(kind=kind)
    form = FeedForm(request.POST or None, instance=source, is_admin=request.user.is_admin)
    if not form.is_valid():
        return render(request, "live/form.html", {"form": form, "source": source})
    form.save()
    return redirect("live:sources")


@role_required(Role.TEAM_LEAD)
def edit_feed(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id, kind__in=FEED_NETWORKS)
    form = FeedForm(request.POST or None, instance=source, is_admin=request.user.is_admin)
    if not form.save_if_current(lambda: control.reconfigure(source, form.cleaned_data)):
        return render(request, "live/form.html", {"form": form, "source": source})
    return redirect("live:sources")


@role_required(Role.TEAM_LEAD)
def remove_feed(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id, kind__in=FEED_NETWORKS)
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Remove %(name)s?") % {"name": source.name},
            consequence=_("The items that were read stay on their incidents."),
            button=_("Remove"),
            back="live:sources",
        )
    source.delete()
    return redirect("live:sources")


@role_required(Role.TEAM_LEAD)
def rules(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id, kind__in=MAX_RULES)
    draft = DraftForm(request.POST if "draft" in request.POST else None)
    if draft.is_bound:
        lines = request.POST.get("rules", "").splitlines()
        if draft.is_valid():
            # One more than fits, so that saving says so.
            lines += islice(draft.rules(), MAX_RULES[source.kind] + 1)
            messages.info(request, _("The new rules are in the list. Check them, then save."))
        typed = {"rules": "\n".join(dict.fromkeys(lines)), FIELD: request.POST.get(FIELD)}
        form = RulesForm(source, initial=typed)
    else:
        form = RulesForm(source, request.POST if request.method == "POST" else None)
        if form.save_if_current(lambda: save_rules(source, form.cleaned_data["rules"])):
            return redirect("live:sources")
    return render(request, "live/rules.html", {"form": form, "draft": draft, "source": source})


@role_required(Role.ADMIN)
def remove(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Remove %(name)s?") % {"name": source.name},
            consequence=_(
                "Its settings and token are deleted. Its posts stay, but their edits and "
                "deletions are no longer followed."
            ),
            button=_("Remove"),
            back="live:sources",
        )
    control.pause(source)
    if (
        source.kind == SourceKind.X_STREAM
        and source.has_run
        and (failure := delete_account_rules(source))
    ):
        warning = _("Its rules, tagged %(tag)s, are still on the X account. %(cause)s")
        messages.error(request, warning % {"tag": source.rule_tag, "cause": failure.explanation})
    source.delete()
    return redirect("live:sources")


@require_GET
@role_required(Role.EDITOR)
@vary_on_headers("HX-Request")
@pushed(shared=True, every=1)
def sources(request: DeskRequest) -> HttpResponse:
    rows = [
        (source, read_meter(source), cost_this_month(source)) if source.is_x else (source, None, 0)
        for source in Source.objects.defer("token", "cursor")
    ]
    context = {
        "rows": rows,
        "kinds": [choice for choice in SourceKind.choices if choice[0] not in FEED_NETWORKS],
        "feed_kinds": [choice for choice in SourceKind.choices if choice[0] in FEED_NETWORKS],
        "has_social": any(row[0].kind in SOCIAL_KINDS for row in rows),
        "has_jma": any(row[0].kind == SourceKind.JMA for row in rows),
        "lift_hours": LIFT_HOURS,
    }
    return render(request, "live/list.html" if request.htmx else "live/sources.html", context)


@require_POST
@role_required(Role.TEAM_LEAD)
def start_bluesky(request: DeskRequest) -> HttpResponse:
    control.start_bluesky()
    messages.success(request, _("Bluesky is switched on. Its posts appear as they are scored."))
    return redirect("desk:ranked")


@require_POST
@role_required(Role.TEAM_LEAD)
def start_jma(request: DeskRequest) -> HttpResponse:
    control.start_jma()
    return redirect("live:sources")


@require_POST
@role_required(Role.TEAM_LEAD)
def start(request: DeskRequest, id: int) -> HttpResponse:
    control.start(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.TEAM_LEAD)
def pause(request: DeskRequest, id: int) -> HttpResponse:
    control.pause(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.TEAM_LEAD)
def test(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)
    if failure := try_source(source):
        messages.error(request, f"{source}: {failure.explanation}")
    else:
        messages.success(request, _("%(source)s answered as it should.") % {"source": source})
    return redirect("live:sources")


# Any editor may, since a disaster does not wait for a team lead. The lift ends by itself.
@require_POST
@role_required(Role.EDITOR)
def lift_cap(request: DeskRequest, id: int) -> HttpResponse:
    control.lift_cap(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.EDITOR)
def restore_cap(request: DeskRequest, id: int) -> HttpResponse:
    control.restore_cap(get_object_or_404(Source, id=id))
    return redirect("live:sources")
