"""Hypothesis expressions (Takei et al., section 3.3). See `docs/signals.md`."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import islice, product

from classifier.signals.conditionals import Sentence, candidate_sentences
from classifier.signals.lexicon import Lexicon
from classifier.signals.parsers import DEFAULT_PARSER, Chunk, Parser, parser_named
from classifier.signals.supposition import Link, is_supposition, observation_offsets
from classifier.text.normalise import readable

# Limits for one post. The flag marks a post as unreal, so one that is missed hides no report.
MAX_SENTENCES = 20  # with an incident word and a conditional, that are examined
MAX_LINKS = 50  # pairs of the two that are examined in one sentence
MAX_PARSED = 320  # characters given to the parser, which takes about a millisecond for each


class HypothesisRule(StrEnum):
    PAPER = "paper"  # an incident word and a conditional in one bunsetsu or in a dependency
    SUPPOSITION = "supposition"  # that, unless it is a discovery or a guess about something seen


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
        for sentence, links in _sentences_to_parse(text, lexicon, HypothesisRule(rule))
    ]
    flags = [False] * len(texts)
    if pending:
        parses = parse([sentence.text for _, sentence, _ in pending])
        for (number, _, links), chunks in zip(pending, parses, strict=True):
            flags[number] |= any(_is_linked(link, chunks) for link in links)
    return flags


def _sentences_to_parse(
    text: str, lexicon: Lexicon, rule: HypothesisRule
) -> list[tuple[Sentence, list[Link]]]:
    """The sentences that need parsing, each with the pairs that its words allow to count."""
    post = readable(text).text
    sentences = list(islice(candidate_sentences(post, lexicon), MAX_SENTENCES))
    observations = observation_offsets(post, lexicon) if sentences else []
    selected = []
    remaining = MAX_PARSED
    for sentence in sentences:
        if len(sentence.text) > remaining:
            continue
        pairs = islice(product(sentence.incident_spans, sentence.conditionals), MAX_LINKS)
        links = [Link(sentence, start, end, conditional) for (start, end), conditional in pairs]
        if rule is HypothesisRule.SUPPOSITION:
            links = [link for link in links if is_supposition(link, observations)]
        if links:
            selected.append((sentence, links))
            remaining -= len(sentence.text)
    return selected


def _is_linked(link: Link, chunks: Sequence[Chunk]) -> bool:
    """The paper's conditions: (2) the same bunsetsu, or (1) a dependency, either way."""
    incident = _chunk_at(link.incident_start, chunks)
    conditional = _chunk_at(link.conditional.start, chunks)
    if incident is None or conditional is None:
        return False
    return conditional in (incident, chunks[incident].head) or chunks[conditional].head == incident


def _chunk_at(position: int, chunks: Sequence[Chunk]) -> int | None:
    return next((i for i, chunk in enumerate(chunks) if chunk.start <= position < chunk.end), None)
