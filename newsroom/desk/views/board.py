"""The board and its columns."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.board import add_column, add_starter_columns, move_column
from newsroom.desk.filters import TO_REVIEW, SelectionForm
from newsroom.desk.forms import ColumnNameForm
from newsroom.desk.models import Column
from newsroom.desk.views.lists import feed_context

COLUMN_SIZE = 25
SHARED_SECONDS = 1.5  # a column polls every two


@role_required(Role.EDITOR)
@require_safe
def board(request: DeskRequest) -> HttpResponse:
    return render(request, "desk/board.html", {"columns": list(request.user.columns.all())})


@role_required(Role.EDITOR)
@require_POST
def start(request: DeskRequest) -> HttpResponse:
    add_starter_columns(request.user)
    return redirect("desk:board")


@role_required(Role.EDITOR)
@require_safe
@never_cache
def feed(request: DeskRequest, column_id: int) -> HttpResponse:
    column = _own_column(request, column_id)
    context = feed_context(
        request, QueryDict(column.filters), TO_REVIEW, COLUMN_SIZE, SHARED_SECONDS
    )
    return render(request, "desk/feed_content.html", context | {"column": column})


@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def edit(request: DeskRequest, column_id: int | None = None) -> HttpResponse:
    """A new column starts with the filters in the query string."""
    column = _own_column(request, column_id) if column_id is not None else None
    if request.method == "GET":
        form = SelectionForm(QueryDict(column.filters) if column else request.GET)
        name_form = ColumnNameForm(
            initial={"name": column.name if column else request.GET.get("q")}
        )
    else:
        form, name_form = SelectionForm(request.POST), ColumnNameForm(request.POST)
        if form.is_valid() and name_form.is_valid():
            fields = {"name": name_form.cleaned_data["name"], "filters": form.query_string()}
            try:
                if column:
                    request.user.columns.filter(pk=column.pk).update(**fields)
                else:
                    add_column(request.user, **fields)
                return redirect("desk:board")
            except ValidationError as error:
                name_form.add_error(None, error)
    return render(
        request, "desk/column.html", {"column": column, "form": form, "name_form": name_form}
    )


@role_required(Role.EDITOR)
@require_POST
def move(request: DeskRequest, column_id: int) -> HttpResponse:
    move_column(_own_column(request, column_id), -1 if "left" in request.POST else 1)
    return redirect("desk:board")


@role_required(Role.EDITOR)
@require_POST
def remove(request: DeskRequest, column_id: int) -> HttpResponse:
    _own_column(request, column_id).delete()
    return redirect("desk:board")


def _own_column(request: DeskRequest, column_id: int) -> Column:
    return get_object_or_404(Column, pk=column_id, editor=request.user)
