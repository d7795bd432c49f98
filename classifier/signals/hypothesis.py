"""Hypothesis expressions (Takei et al., section 3.3). See `docs/signals.md`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from classifier.signals.conditionals import Sentence, candidate_sentences
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER, Chunk, Parser, parser_named
from classifier.signals.supposition import Link, is_supposition, testimony
from classifier.text.normalise import readable


class HypothesisRule(StrEnum):
    PAPER = "paper"  # an incident word and a conditional in one bunsetsu or in a dependency
    SUPPOSITION = "supposition"  # that, unless it is a discovery or a guess about something seen


def needs_parse(
    text: str, lexicon: Lexicon, *, rule: HypothesisRule = HypothesisRule.PAPER
) -> bool:
    """Whether `is_hypothetical` would call the parser. The default covers both rules."""
    return any(_questions(text, lexicon, HypothesisRule(rule)))


def is_hypothetical(
    texts: Sequence[str],
    lexicon: Lexicon,
    *,
    rule: HypothesisRule = HypothesisRule.SUPPOSITION,
    parser: str | Parser = DEFAULT_PARSER,
) -> list[bool]:
    parse = parser_named(parser) if isinstance(parser, str) else parser
    pending = [
        (number, sentence, links)
        for number, text in enumerate(texts)
        for sentence, links in _questions(text, lexicon, HypothesisRule(rule))
    ]
    flags = [False] * len(texts)
    if pending:
        parses = parse([sentence.text for _, sentence, _ in pending])
        for (number, _, links), chunks in zip(pending, parses, strict=True):
            flags[number] |= any(_is_linked(link, chunks) for link in links)
    return flags


def _questions(
    text: str, lexicon: Lexicon, rule: HypothesisRule
) -> Iterator[tuple[Sentence, list[Link]]]:
    """The words alone settle which pairs could count, so the parser is asked only about those."""
    post = readable(text).text
    sentences = list(candidate_sentences(post, lexicon))
    witnessed = testimony(post, lexicon) if sentences else []
    for sentence in sentences:
        links = [
            Link(sentence, start, end, conditional)
            for start, end in sentence.incident_spans
            for conditional in sentence.conditionals
        ]
        if rule is HypothesisRule.SUPPOSITION:
            links = [link for link in links if is_supposition(link, witnessed)]
        if links:
            yield sentence, links


def _is_linked(link: Link, chunks: Sequence[Chunk]) -> bool:
    """The paper's conditions: (2) the same bunsetsu, or (1) a dependency, either way."""
    incident = _chunk_at(link.incident_start, chunks)
    conditional = _chunk_at(link.conditional.start, chunks)
    if incident is None or conditional is None:
        return False
    return conditional in (incident, chunks[incident].head) or chunks[conditional].head == incident


def _chunk_at(position: int, chunks: Sequence[Chunk]) -> int | None:
    return next((i for i, chunk in enumerate(chunks) if chunk.start <= position < chunk.end), None)
