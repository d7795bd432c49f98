"""A GIN index over each post's characters and pairs of characters, rechecked with LIKE."""

from collections.abc import Callable, Iterable

from django.db import connection

from classifier.text.query_tree import And, Not, Or, Query, Term, required_terms, wanted_terms
from classifier.text.query_tree import terms as query_terms

MAX_ROW_CHECK_SIZE = 200  # words and operators; a long post is decompressed for each word
# Each condition that the index does not answer splits the whole post into pairs again.
MAX_INDEX_CONDITIONS = 16


def terms(folded: str) -> str:
    return folded


def select_matches(query: Query) -> tuple[str, list[object]]:
    parameters: list[object] = []

    def text_condition(text: str, wanted: bool) -> str:
        parameters.append(f"%{connection.ops.prep_for_like_query(text)}%")
        return "terms LIKE %s"

    def index_condition(text: str, wanted: bool) -> str:
        if not wanted:
            return "false"
        parameters.append(_grams(text[at : at + 2] for at in range(max(1, len(text) - 1))))
        return "posts_grams(terms) @> %s::bigint[]"

    def substring_condition(text: str, wanted: bool) -> str:
        parameters.append(text)
        return "strpos(whole, %s) > 0"

    # Kept separate, or each row's pairs would be computed again to check the index's answer.
    if len(list(query_terms(query))) <= MAX_INDEX_CONDITIONS:
        exact, indexed = _condition(query, text_condition), _condition(query, index_condition)
    else:
        # The subquery decompresses a long post once, rather than once for each word.
        exact = (
            "EXISTS (SELECT FROM (SELECT terms || '' AS whole OFFSET 0) AS post"
            f" WHERE {_condition(query, substring_condition)})"
        )
        groups = required_terms(query)[:MAX_INDEX_CONDITIONS] or [wanted_terms(query)]
        parameters += [_grams(text[:2] for text in group) for group in groups]
        indexed = " AND ".join(["posts_grams(terms) && %s::bigint[]"] * len(groups))
    return f"SELECT post_id FROM posts_searchentry WHERE {exact} AND {indexed}", parameters


def _grams(pieces: Iterable[str]) -> list[int]:
    """Each character or pair as the number that the function `posts_grams` gives it."""
    return sorted({(ord(piece[0]) << 21) * (len(piece) - 1) + ord(piece[-1]) for piece in pieces})


def _condition(node: Query, term_condition: Callable[[str, bool], str], wanted: bool = True) -> str:
    match node:
        case Term(text):
            return term_condition(text, wanted)
        case Not(part):
            return f"NOT {_condition(part, term_condition, not wanted)}"
        case And(parts) | Or(parts):
            operator = " AND " if isinstance(node, And) else " OR "
            return f"({operator.join(_condition(part, term_condition, wanted) for part in parts)})"
