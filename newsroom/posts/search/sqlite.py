"""A contentless FTS5 index in which each character is a token and each word a phrase."""

from collections import Counter
from collections.abc import Iterable

from classifier.text.query_tree import And, Not, Or, Query, Term, wanted_terms
from classifier.text.query_tree import terms as query_terms

# The tokeniser would drop ASCII's symbols and spaces. Folded text has no full-width forms left.
# A string, since `translate` is slow for each character that its table lacks.
_FULL_WIDTH = "".join(
    map(chr, [*range(0x20), 0x3000, *range(0xFF01, 0xFF5F), *range(0x7F, 0x10000)])
)
MAX_ROW_CHECK_SIZE = 16  # words and operators; many more overflow SQLite's parser stack
# FTS5 reads every position of a character in a post once for each time that the query has it.
MAX_REPEATS = 1_000
REPEATS_PER_WORD = 6  # that cost as much as searching the text for one word
_GROUP_SIZE = 50  # conditions in one bracket; SQLite refuses a chain of 1,000


def terms(folded: str) -> str:
    return folded.translate(_FULL_WIDTH).replace("", " ")[1:-1]  # faster than `join`


def select_matches(query: Query) -> tuple[str, list[str]]:
    select = "SELECT rowid FROM posts_search WHERE posts_search MATCH %s"
    words = [text for text, _ in query_terms(query)]
    repeats = max(Counter("".join(words)).values())
    if repeats <= max(MAX_REPEATS, REPEATS_PER_WORD * len(set(words))):
        # Never negated, since `parse` refuses a query that an empty post would match.
        expression, _negated = _compile(query)
        return select, [expression]
    # The index finds the words' first two characters, and the rest is checked in the text.
    prefixes = sorted({f'"{terms(text[:2])}"' for text in wanted_terms(query)})
    condition, parameters = _text_condition(query)
    return (
        f"SELECT post_id FROM posts_searchentry WHERE {condition} AND post_id IN ({select})",
        [*parameters, " OR ".join(prefixes)],
    )


def _text_condition(query: Query) -> tuple[str, list[str]]:
    """SQL that tests the `terms` column without the index, and its parameters."""
    match query:
        case Term(text):
            return "instr(terms, %s)", [terms(text)]
        case Not(part):
            sql, parameters = _text_condition(part)
            return f"NOT {sql}", parameters
        case And(parts) | Or(parts):
            operator = " AND " if isinstance(query, And) else " OR "
            # The largest first, as the parser's stack is shallow.
            ordered = sorted(map(_text_condition, dict.fromkeys(parts)), key=lambda c: -len(c[1]))
            first, *rest = (sql for sql, _ in ordered)
            groups = (rest[at : at + _GROUP_SIZE] for at in range(0, len(rest), _GROUP_SIZE))
            joined = (g[0] if len(g) == 1 else f"({operator.join(g)})" for g in groups)
            sql = operator.join([first, *joined])
            return f"({sql})", [value for _, values in ordered for value in values]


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
