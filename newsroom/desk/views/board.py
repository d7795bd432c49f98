"""The board and its columns."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.board import add_column, add_starter_columns, move_column
from newsroom.desk.filters import TO_REVIEW, SelectionForm
from newsroom.desk.forms import ColumnNameForm
from newsroom.desk.models import Column
from newsroom.desk.pushed_cards import feed_response
from newsroom.desk.views.lists import feed_context
from newsroom.web.pushing import Topic, pushed
from newsroom.web.stale_forms import StaleGuard

COLUMN_SIZE = 25


class ColumnForm(StaleGuard, ColumnNameForm):
    """It guards the filters too, which a `SelectionForm` edits."""

    filters = forms.CharField(label=_("Filters"), required=False, widget=forms.HiddenInput)

    def __init__(self, column: Column | None, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=self._values_of(column) if column else initial)
        self.column = column

    def read_stored(self) -> dict[str, str] | None:
        if not self.column:
            return {}
        stored = Column.objects.select_for_update().filter(pk=self.column.pk).first()
        return self._values_of(stored) if stored else None

    @staticmethod
    def _values_of(column: Column) -> dict[str, str]:
        filters = SelectionForm(QueryDict(column.filters))
        on_tabs = [f"{filters[name].label}: {filters[name].data}" for name in ("show", "hours")]
        return {"name": column.name, "filters": " · ".join([*filters.summary(), *on_tabs])}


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
@pushed(Topic.POSTS, Topic.INCIDENTS, shared=True)
def feed(request: DeskRequest) -> HttpResponse:
    """By its filters and not its id, so that editors' like columns are worked out once."""
    context = feed_context(request, request.GET, TO_REVIEW, COLUMN_SIZE)
    return feed_response(request, context | {"column": Column(filters=request.GET.urlencode())})


@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def edit(request: DeskRequest, column_id: int | None = None) -> HttpResponse:
    """A new column starts with the filters in the query string."""
    column = _own_column(request, column_id) if column_id is not None else None
    if request.method == "GET":
        form = SelectionForm(QueryDict(column.filters) if column else request.GET)
        name_form = ColumnForm(column, initial={"name": request.GET.get("q")})
    else:
        form, name_form = SelectionForm(request.POST), ColumnForm(column, request.POST)

        def save() -> None:
            fields = {"name": name_form.cleaned_data["name"], "filters": form.query_string()}
            if column:
                request.user.columns.filter(pk=column.pk).update(**fields)
            else:
                add_column(request.user, **fields)

        if form.is_valid() and name_form.save_if_current(save):
            return redirect("desk:board")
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
