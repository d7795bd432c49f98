"""A GIN index over each post's characters and pairs of characters, rechecked with LIKE."""

from django.db import connection

from classifier.text.query_tree import And, Not, Or, Query, Term


def terms(folded: str) -> str:
    return folded


def select_matches(query: Query) -> tuple[str, list[object]]:
    parameters: list[object] = []

    def condition(node: Query, wanted: bool) -> str:
        match node:
            case Term(text):
                parameters.append(f"%{connection.ops.prep_for_like_query(text)}%")
                if not wanted:
                    return "terms LIKE %s"
                parameters.append([text[at : at + 2] for at in range(max(1, len(text) - 1))])
                return "(terms LIKE %s AND posts_grams(terms) @> %s::text[])"
            case Not(part):
                return f"NOT {condition(part, not wanted)}"
            case And(parts) | Or(parts):
                operator = " AND " if isinstance(node, And) else " OR "
                return f"({operator.join(condition(part, wanted) for part in parts)})"

    return f"SELECT post_id FROM posts_searchentry WHERE {condition(query, True)}", parameters
