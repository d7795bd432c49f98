"""The hint beside a query whose operator is read as text."""

from django import template

from classifier.text.query import QuerySyntaxError, check_operators
from newsroom.rules.models import explain

register = template.Library()


@register.filter
def operator_hint(source: str) -> str:
    try:
        check_operators(source)
    except QuerySyntaxError as error:
        return explain(error)
    return ""
