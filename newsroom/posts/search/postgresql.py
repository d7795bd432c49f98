"""A GIN index over each post's characters and pairs of characters, rechecked with LIKE."""

from collections.abc import Callable

from django.db import connection

from classifier.text.query_tree import And, Not, Or, Query, Term


def terms(folded: str) -> str:
    return folded


def select_matches(query: Query) -> tuple[str, list[object]]:
    parameters: list[object] = []

    def holds(text: str, wanted: bool) -> str:
        parameters.append(f"%{connection.ops.prep_for_like_query(text)}%")
        return "terms LIKE %s"

    def may_hold(text: str, wanted: bool) -> str:
        if not wanted:
            return "false"
        parameters.append([text[at : at + 2] for at in range(max(1, len(text) - 1))])
        return "posts_grams(terms) @> %s::text[]"

    # Apart, or each row's pairs would be worked out again to check what the index has answered.
    conditions = f"{_condition(query, holds)} AND {_condition(query, may_hold)}"
    return f"SELECT post_id FROM posts_searchentry WHERE {conditions}", parameters


def _condition(node: Query, of_word: Callable[[str, bool], str], wanted: bool = True) -> str:
    match node:
        case Term(text):
            return of_word(text, wanted)
        case Not(part):
            return f"NOT {_condition(part, of_word, not wanted)}"
        case And(parts) | Or(parts):
            operator = " AND " if isinstance(node, And) else " OR "
            return f"({operator.join(_condition(part, of_word, wanted) for part in parts)})"
