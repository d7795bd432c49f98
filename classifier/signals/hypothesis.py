"""Hypothesis expressions (Takei et al., section 3.3). See `docs/signals.md`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from classifier.signals.conditionals import Sentence, candidate_sentences
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER, Chunk, Parser, parser_named
from classifier.signals.supposition import Link, is_supposition


class Rule(StrEnum):
    PAPER = "paper"  # an incident word and a conditional in one bunsetsu or in a dependency
    SUPPOSITION = "supposition"  # that, unless it is a discovery or a guess about something seen


def needs_parse(text: str, lexicon: Lexicon) -> bool:
    """False where the post cannot be hypothetical under either rule."""
    return any(candidate_sentences(text, lexicon))


def is_hypothetical(
    texts: Sequence[str],
    lexicon: Lexicon,
    *,
    rule: Rule = Rule.SUPPOSITION,
    parser: str | Parser = DEFAULT_PARSER,
) -> list[bool]:
    parse = parser_named(parser) if isinstance(parser, str) else parser
    # The words alone settle which pairs could count, so the parser is asked only about those.
    pending = [
        (number, sentence, links)
        for number, text in enumerate(texts)
        for sentence in candidate_sentences(text, lexicon)
        if (links := list(_possible_links(sentence, lexicon, Rule(rule))))
    ]
    flags = [False] * len(texts)
    if pending:
        parses = parse([sentence.text for _, sentence, _ in pending])
        for (number, _, links), chunks in zip(pending, parses, strict=True):
            flags[number] |= any(_is_linked(link, chunks) for link in links)
    return flags


def _possible_links(sentence: Sentence, lexicon: Lexicon, rule: Rule) -> Iterator[Link]:
    for start, _ in sentence.incident_spans:
        for conditional in sentence.conditionals:
            link = Link(sentence, start, conditional)
            if rule is Rule.PAPER or is_supposition(link, lexicon):
                yield link


def _is_linked(link: Link, chunks: Sequence[Chunk]) -> bool:
    """The paper's conditions: (2) the same bunsetsu, or (1) a dependency, either way."""
    incident = _chunk_at(link.incident_start, chunks)
    conditional = _chunk_at(link.conditional.start, chunks)
    if incident is None or conditional is None:
        return False
    return conditional in (incident, chunks[incident].head) or chunks[conditional].head == incident


def _chunk_at(position: int, chunks: Sequence[Chunk]) -> int | None:
    return next((i for i, chunk in enumerate(chunks) if chunk.start <= position < chunk.end), None)
