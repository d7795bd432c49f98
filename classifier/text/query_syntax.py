"""Reads a query as people type it for X, with a Japanese keyboard or without.

any  = all ("OR" all)*
all  = unit ("AND"? unit)*
unit = ("NOT" | "-") unit | "(" any ")" | word | quoted phrase
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.text.normalise import searchable
from classifier.text.query_tree import And, Not, Or, Query, evaluate, fold, term_for

MAX_LENGTH = 10_000  # characters; X allows 4,096 at most
MAX_DEPTH = 32  # brackets and negations inside one another

# An input method turns " into ” and the minus key into ー, which begins no word.
_QUOTES = '"＂“”„〝〟'
_LEXEME = re.compile(
    r"(?P<open>[(（])|(?P<close>[)）])|(?P<minus>[-－−‐‑–—―ーｰ])"
    rf"|[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]|[「｢](?P<cornered>[^」｣]*)[」｣]"
    rf"|(?P<unclosed>[{_QUOTES}「｢])"
    rf"|(?P<word>[^\s()（）{_QUOTES}「｢\u200b\ufeff]+)"
)
_X_OPERATOR = re.compile(
    r"(from|to|lang|is|has|filter|exclude|include|since|until|near|within|geocode|url|list|source"
    r"|place|place_country|point_radius|bounding_box|context|entity|conversation_id|min_\w+):"
)


def _(message: str) -> str:
    """Only marks a message for xgettext. Whoever shows the error translates it."""
    return message


_KANJI = "[一-鿿々]"
_JAPANESE = "[ぁ-ゖァ-ヺー一-鿿々]"
_DASH = "[-−‐‑–—―]"
# Operators as people mistype them, in a normalised word. Wi-Fi, 震度5-6 and FORZA have none.
_MISTYPED_OPERATORS = {
    re.compile(rf"(?<={_JAPANESE})(or|and|not)(?![a-z])|(?<![a-z])(or|and|not)(?={_JAPANESE})"): _(
        "“{word}” is read as one word; put spaces around {sign}, or quote it to find that text"
    ),
    re.compile(rf"[、|]|(?<!\d),|,(?!\d)|(?<={_JAPANESE})[/+&;](?={_JAPANESE})|^[/+&;]+$"): _(
        "“{sign}” is read as text; write OR for either word or a space for both, "
        "or quote “{word}” to find that text"
    ),
    re.compile(
        rf"(?<={_JAPANESE}){_DASH}(?!\d)|(?<=[a-z]{{3}}){_DASH}(?={_JAPANESE})"
        rf"|(?<={_KANJI})ー(?=[^\Wーっッ])"
    ): _(
        "“{word}” is read as one word; put a space before the minus to exclude a word, "
        "or quote it to find that text"
    ),
}


class QuerySyntaxError(ValueError):
    """`position` is the code point of the source, from 0, at which the fault lies.

    `message` is a fixed text, so that it can be translated; `details` fill its braces.
    """

    def __init__(self, message: str, position: int, **details: object) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position
        self.details = details

    def __str__(self) -> str:
        return f"{self.message.format(**self.details)} (at character {self.position + 1})"


@dataclass(frozen=True, slots=True)
class _Lexeme:
    kind: str  # term, and, or, not, open, close or end
    position: int
    typed: str = ""


def _lexemes(source: str) -> Iterator[_Lexeme]:
    for match in _LEXEME.finditer(source):
        kind, position = str(match.lastgroup), match.start()
        if kind in ("open", "close"):
            yield _Lexeme(kind, position)
        elif kind == "minus":
            if not source[match.end() : match.end() + 1].strip():
                raise QuerySyntaxError(
                    _("Put the minus right before the word to exclude"), position
                )
            yield _Lexeme("not", position)
        elif kind == "unclosed":
            raise QuerySyntaxError(_("This quotation mark is never closed"), position)
        else:
            yield _word(match[kind], position, quoted=kind != "word")
    yield _Lexeme("end", len(source))


def _word(typed: str, position: int, *, quoted: bool) -> _Lexeme:
    text = fold(typed)
    if not text:
        raise QuerySyntaxError(
            _("Nothing to search for here: links, @names and HTML tags are not searched")
            if typed.strip()
            else _("These quotation marks are empty"),
            position,
        )
    if not quoted and text in ("and", "or", "not"):
        return _Lexeme(text, position)
    if not quoted and (operator := _X_OPERATOR.match(text)):
        raise QuerySyntaxError(
            _("X's operator {name} is not supported; remove it, or quote it to find the text"),
            position,
            name=operator[0],
        )
    return _Lexeme("term", position, typed)


class _QueryParser:
    def __init__(self, source: str) -> None:
        self._rest = _lexemes(source)
        self.ahead = next(self._rest)
        self._last: _Lexeme | None = None

    def _take(self) -> _Lexeme:
        self._last, self.ahead = self.ahead, next(self._rest)
        return self._last

    def any_of(self, depth: int) -> Query:
        parts = [self._all_of(depth)]
        while self.ahead.kind == "or":
            self._take()
            parts.append(self._all_of(depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def _all_of(self, depth: int) -> Query:
        parts = [self._unit(depth)]
        while self.ahead.kind not in ("or", "close", "end"):
            if self.ahead.kind == "and":
                self._take()
            parts.append(self._unit(depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def _unit(self, depth: int) -> Query:
        if self.ahead.kind not in ("term", "not", "open"):
            raise self._missing_word()
        lexeme = self._take()
        if lexeme.kind == "term":
            return term_for(lexeme.typed)
        if depth == MAX_DEPTH:
            raise QuerySyntaxError(
                _("A query may nest {limit} deep at most"), lexeme.position, limit=MAX_DEPTH
            )
        if lexeme.kind == "not":
            return Not(self._unit(depth + 1))
        inner = self.any_of(depth + 1)
        if self.ahead.kind != "close":
            raise QuerySyntaxError(_("This bracket is never closed"), lexeme.position)
        self._take()
        return inner

    def _missing_word(self) -> QuerySyntaxError:
        last, ahead = self._last, self.ahead
        if ahead.kind in ("and", "or"):
            return QuerySyntaxError(
                _("{name} needs a word before it"), ahead.position, name=ahead.kind.upper()
            )
        if last is None:
            if ahead.kind == "close":
                return QuerySyntaxError(_("This bracket was never opened"), ahead.position)
            return QuerySyntaxError(_("The query is empty"), 0)
        if last.kind != "open":
            return QuerySyntaxError(
                _("{name} needs a word after it"), last.position, name=last.kind.upper()
            )
        if ahead.kind == "close":
            return QuerySyntaxError(_("These brackets are empty"), last.position)
        return QuerySyntaxError(_("This bracket is never closed"), last.position)


def parse(source: str) -> Query:
    """Raises `QuerySyntaxError`. A post that matches the result holds at least one wanted term."""
    if len(source) > MAX_LENGTH:
        raise QuerySyntaxError(
            _("A query may have {limit:,} characters at most"), MAX_LENGTH, limit=MAX_LENGTH
        )
    parser = _QueryParser(source)
    query = parser.any_of(depth=0)
    if parser.ahead.kind == "close":
        raise QuerySyntaxError(_("This bracket was never opened"), parser.ahead.position)
    if evaluate(query, present=()):
        raise QuerySyntaxError(
            _("An exclusion alone would match almost every post; put a word to look for beside it"),
            _lone_exclusion_position(source),
        )
    return query


def check_operators(source: str) -> None:
    """Raises `QuerySyntaxError` at an operator that `parse` takes for text, as in 火事OR火災.

    `parse` accepts these, so that a stored query such as 東京-大阪 keeps its meaning.
    """
    for lexeme in _LEXEME.finditer(source):
        word = searchable(typed := lexeme["word"] or "")
        for pattern, message in _MISTYPED_OPERATORS.items():
            if found := pattern.search(word.text):
                start, end = word.source_span(*found.span())
                position = lexeme.start() + start
                raise QuerySyntaxError(message, position, word=typed, sign=typed[start:end])


def _lone_exclusion_position(source: str) -> int:
    """Where the first exclusion that opens an alternative stands, or else the first of all."""
    exclusions = []
    opens_alternative = True
    for lexeme in _lexemes(source):
        if lexeme.kind == "not":
            exclusions.append((not opens_alternative, lexeme.position))
        if lexeme.kind != "open":
            opens_alternative = lexeme.kind == "or"
    return min(exclusions)[1]
