"""A contentless FTS5 index in which each character is a token and each word a phrase."""

from collections.abc import Iterable

from classifier.text.query_tree import And, Not, Or, Query, Term

# The tokeniser would drop ASCII's symbols and spaces. Folded text has no full-width forms left.
_FULL_WIDTH = {point: point + 0xFEE0 for point in range(0x21, 0x7F)} | {0x20: 0x3000}
MOST_CHECKED = 16  # words and operators; many more would overflow the stack of SQLite's parser


def terms(folded: str) -> str:
    return " ".join(folded.translate(_FULL_WIDTH))


def select_matches(query: Query) -> tuple[str, list[str]]:
    # Never negated, since `parse` refuses a query that an empty post would match.
    expression, _negated = _compile(query)
    return "SELECT rowid FROM posts_search WHERE posts_search MATCH %s", [expression]


def _compile(query: Query) -> tuple[str, bool]:
    """An expression, and whether the query is its negation. FTS5 has only the binary NOT."""
    match query:
        case Term(text):
            return f'"{terms(text)}"', False
        case Not(part):
            expression, negated = _compile(part)
            return expression, not negated
        case Or(parts):
            return _compile(Not(And(tuple(map(Not, parts)))))
        case And(parts):
            compiled = [_compile(part) for part in parts]
            wanted = _join("AND", (text for text, negated in compiled if not negated))
            excluded = _join("OR", (text for text, negated in compiled if negated))
            if wanted and excluded:
                return f"({wanted} NOT {excluded})", False
            return wanted or excluded, not wanted


def _join(operator: str, expressions: Iterable[str]) -> str:
    # The deepest first, or 32 levels of brackets would overflow the stack of FTS5's parser.
    ordered = sorted(expressions, key=lambda text: -text.count("("))
    joined = f" {operator} ".join(ordered)
    return f"({joined})" if len(ordered) > 1 else joined
