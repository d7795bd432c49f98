"""Marking accounts as official, as a news outlet or as a trusted local."""

from urllib.parse import unquote

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.formats.tables import TABLE_FORMATS, download
from newsroom.posts.models import Post
from newsroom.rules.account_files import AccountReader, export_chunks
from newsroom.rules.adding import add_accounts
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import AccountForm, AddAccountsForm
from newsroom.rules.models import MAX_LENGTH, Mark, WatchedAccount
from newsroom.rules.views.responses import PAGE_SIZE, in_dialog, report
from newsroom.rules.watching import watched_authors

LIST_PAGE = "rules:accounts"
MAX_SKIPPED_SHOWN = 10


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def accounts(request: DeskRequest) -> HttpResponse:
    form = AddAccountsForm(initial={"mark": request.GET.get("mark")})
    if request.method == "POST":
        form = AddAccountsForm(request.POST, request.FILES)
        if form.is_valid():
            return _add(request, form.reader)
    counts = dict(_searched(request).values_list("mark").annotate(Count("id")))
    listed = Paginator(_chosen(request).order_by("-id"), PAGE_SIZE)
    context = {
        "form": form,
        "marks": [(mark, counts.get(mark.value, 0)) for mark in Mark],
        "total": sum(counts.values()),
        "page": listed.get_page(request.GET.get("page")),
        "formats": TABLE_FORMATS,
    }
    return render(request, "rules/accounts.html", context)


def _add(request: DeskRequest, reader: AccountReader) -> HttpResponse:
    change = add_accounts(reader.accounts, request.user)
    edits = change.edits if change else []
    changed = sum(bool(before) for before, _after in edits)
    message = _("Added: %(added)d. Changed: %(changed)d. Left out: %(left)d.") % {
        "added": len(edits) - changed,
        "changed": changed,
        "left": len(reader.skipped),
    }
    response = report(request, message, LIST_PAGE)
    for row in reader.skipped[:MAX_SKIPPED_SHOWN]:
        messages.error(request, row)
    return response


def _searched(request: DeskRequest) -> QuerySet[WatchedAccount]:
    typed = request.GET.get("q", "").strip().lstrip("@")[:MAX_LENGTH]
    return WatchedAccount.objects.filter(Q(author__icontains=typed) | Q(name__icontains=typed))


def _chosen(request: DeskRequest) -> QuerySet[WatchedAccount]:
    mark = request.GET.get("mark")
    return _searched(request).filter(mark=mark) if mark in Mark.values else _searched(request)


@role_required(Role.TEAM_LEAD)
@require_safe
def export_accounts(request: DeskRequest, format: str) -> StreamingHttpResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    record(AuditAction.EXPORTED, unquote(request.get_full_path()))
    return download("watched-accounts", format, export_chunks(_chosen(request), format))


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def edit_account(request: DeskRequest, account_id: int | None = None) -> HttpResponse:
    account = None if account_id is None else get_object_or_404(WatchedAccount, pk=account_id)
    form = AccountForm(request.POST or None, instance=account)
    if form.save_as(request.user):
        return report(request, _("Saved “%s”.") % form.instance, LIST_PAGE, form.change)
    template = "rules/dialog_account.html" if in_dialog(request) else "rules/account.html"
    return render(request, template, {"form": form})


@role_required(Role.TEAM_LEAD)
@require_safe
def account_dialog(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post.objects.exclude(author=""), pk=post_id)
    account = watched_authors([post]).get(post.pk) or WatchedAccount(
        author=post.author, network=post.network, name=post.author_name or post.author_handle
    )
    form = AccountForm(instance=account, auto_id="dialog_%s")
    return render(request, "rules/dialog_account.html", {"form": form})


@role_required(Role.TEAM_LEAD)
@require_POST
def remove_account(request: DeskRequest, account_id: int) -> HttpResponse:
    listed = list(WatchedAccount.objects.filter(pk=account_id))
    if not (change := remove_rules(listed, request.user)):
        gone = _("That account has been removed already.")
        return report(request, gone, LIST_PAGE, level=messages.INFO)
    message = _("Removed “%s”. History can bring it back.") % listed[0]
    return report(request, message, LIST_PAGE, change)
