"""A desk's characteristic phrases (Takei et al., section 3.2) and its incident words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from classifier.judgement import PhraseKind, PhraseSpan
from classifier.signals.starter_lists import starter_incident_words, starter_phrases
from classifier.signals.titles import Evidence, evidence_needed, has_evidence
from classifier.signals.word_edges import WordEdges
from classifier.text.normalise import searchable
from classifier.text.spelling import respell, spellings

__all__ = ["Lexicon", "starter_incident_words", "starter_lexicon", "starter_phrases"]

# Limits for one post. A phrase marks a post as unreal, so one that is missed hides no report.
MAX_CANDIDATES = 20_000  # occurrences of listed phrases that are examined
MAX_PHRASES = 100  # of each kind that are reported
_SCAN_LENGTH = 500  # characters searched at a time, so that the search can stop at the limit

_Hit = tuple[int, int, PhraseKind]  # start and end in the normalised text


class Lexicon:
    def __init__(
        self,
        phrases: Mapping[PhraseKind, Iterable[str]],
        incident_words: Iterable[str],
        always: Iterable[str] = (),
    ) -> None:
        """The listed titles that are also in `always` count without evidence in the post."""
        self._always = frozenset(_folded(always))
        entries = [
            (form, (phrase, PhraseKind(kind)))
            for kind, listed in phrases.items()
            for phrase in _folded(listed)
            if len(phrase) > 1
            for form in spellings(phrase)
        ]
        self._entries = [entry for _, entry in entries]
        self._phrases = AhoCorasick(
            [form for form, _ in entries], implementation=Implementation.ContiguousNFA
        )
        self._longest = max((len(phrase) for phrase, _ in self._entries), default=0)
        self._incident_words = AhoCorasick(
            [form for word in _folded(incident_words) for form in spellings(word)],
            MatchKind.LeftmostLongest,
        )

    def find_phrases(self, text: str, *, nested: bool = False) -> tuple[PhraseSpan, ...]:
        """The titles and idioms in a post, in order, with offsets into `text`.

        `nested` includes those inside a longer phrase.
        """
        post = searchable(text)
        candidates = list(islice(self._candidates(respell(post.text)), MAX_CANDIDATES))
        if not candidates:
            return ()
        edges = WordEdges(post.text)
        hits = set()  # two listed phrases may be spellings of one
        for index, start, end in candidates:
            phrase, kind = self._entries[index]
            if kind is PhraseKind.IDIOM:  # a stem, so it may end anywhere
                counts = edges.is_edge(start)
            else:
                needed = self._evidence_needed(phrase)
                counts = has_evidence(needed, post.text, start, end) and edges.is_whole(start, end)
            if counts:
                hits.add((start, end, kind))
        kept = sorted(hits) if nested else _first_of_each_kind(_outermost(hits))
        spans = [(kind, *post.source_span(start, end)) for start, end, kind in kept]
        return tuple(PhraseSpan(kind, text[start:end], start, end) for kind, start, end in spans)

    def _candidates(self, normalised: str) -> Iterator[tuple[int, int, int]]:
        """Every occurrence of a listed phrase: the index of its entry, its start and its end."""
        for offset in range(0, len(normalised), _SCAN_LENGTH):
            part = normalised[offset : offset + _SCAN_LENGTH + self._longest]
            for index, start, end in self._phrases.find_matches_as_indexes(part, overlapping=True):
                if start < _SCAN_LENGTH:
                    yield index, offset + start, offset + end

    def evidence_needed(self, title: str) -> Evidence:
        """What a post must show for this title to count, shown to whoever adds it."""
        return self._evidence_needed(searchable(title).text)

    def _evidence_needed(self, normalised: str) -> Evidence:
        if normalised in self._always:
            return Evidence.NONE
        return evidence_needed(normalised, names_incident=bool(self.incident_spans(normalised)))

    def has_incident_word(self, text: str) -> bool:
        return bool(self.incident_spans(searchable(text).text))

    def incident_spans(self, normalised: str) -> list[tuple[int, int]]:
        """Where the incident words stand in a text that is already normalised."""
        matches = self._incident_words.find_matches_as_indexes(respell(normalised))
        return [(start, end) for _, start, end in matches]


def _folded(entries: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(folded for entry in entries if (folded := searchable(entry).text)))


def _outermost(hits: Iterable[_Hit]) -> list[_Hit]:
    """Drops a title inside any longer phrase, and an idiom inside a longer idiom."""
    kept: list[_Hit] = []
    widest = (0, 0)
    idioms_end = 0
    for start, end, kind in sorted(hits, key=lambda hit: (hit[0], -hit[1], hit[2])):
        if end > widest[1]:
            widest = (start, end)
        if kind is PhraseKind.IDIOM:
            if end > idioms_end:
                kept.append((start, end, kind))
                idioms_end = end
        elif (start, end) == widest:
            kept.append((start, end, kind))
    return kept


def _first_of_each_kind(hits: list[_Hit]) -> list[_Hit]:
    counts: Counter[PhraseKind] = Counter()
    first = []
    for start, end, kind in hits:
        counts[kind] += 1
        if counts[kind] <= MAX_PHRASES:
            first.append((start, end, kind))
    return first


@cache
def starter_lexicon() -> Lexicon:
    return Lexicon(starter_phrases(), starter_incident_words())
