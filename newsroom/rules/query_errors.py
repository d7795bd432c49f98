"""A query's syntax error in the reader's language, which the classifier knows nothing of."""

from django.utils.translation import gettext as _

from classifier.text.query import QuerySyntaxError


def explain(error: QuerySyntaxError) -> str:
    fault = _(error.message).format(**error.details)
    return _("{fault} (at character {number})").format(fault=fault, number=error.position + 1)
