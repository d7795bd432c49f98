"""Adding and moving the columns of an editor's board."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.desk.models import Column
from newsroom.incidents.region import desk_prefectures

MAX_COLUMNS = 12


@transaction.atomic
def add_column(editor: User, name: str, filters: str) -> Column:
    """Raises `ValidationError` when the board is full."""
    if editor.columns.count() >= MAX_COLUMNS:
        raise ValidationError(_("A board holds %d columns at most.") % MAX_COLUMNS)
    last = editor.columns.aggregate(last=Max("position", default=0))["last"]
    return editor.columns.create(name=name, filters=filters, position=last + 1)


@transaction.atomic
def add_starter_columns(editor: User) -> None:
    if not editor.columns.exists():
        add_column(editor, _("Most important"), "")
        add_column(editor, _("Latest leads"), "leads=on&order=newest&show=all")
        add_column(editor, _("Missed by queries"), "uncaught=on")
        add_column(editor, _("With pictures"), "leads=on&media=on")
        if desk_prefectures():
            add_column(editor, _("Place unknown"), "leads=on&where=unknown")


@transaction.atomic
def move_column(column: Column, steps: int) -> None:
    columns = list(Column.objects.filter(editor=column.editor_id))
    at = columns.index(column)
    columns.insert(max(0, at + steps), columns.pop(at))
    for position, each in enumerate(columns):
        each.position = position
    Column.objects.bulk_update(columns, ["position"])
