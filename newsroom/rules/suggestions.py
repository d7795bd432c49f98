"""Phrases that are surging in the posts that editors mark as fiction or figurative.

Takei et al. name this as future work: their lists knew titles, but not tonight's cast or hashtag.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from itertools import groupby

from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from classifier.judgement import PhraseKind
from classifier.labels import Reason
from classifier.signals.lexicon import Lexicon
from classifier.text.normalise import searchable
from classifier.text.tokens import Morpheme, tokenise
from newsroom.posts.models import Annotation
from newsroom.rules.adding import known_phrases
from newsroom.rules.models import Phrase
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.samples import SAMPLE_SIZE, MatchedPost, Sample

WINDOW = timedelta(hours=24)
BASELINE = timedelta(days=14)  # before the window
MIN_AUTHORS = 3
MIN_SURGE = 3  # times its usual daily count
MAX_SUGGESTIONS = 30
READ_LENGTH = 1_000  # characters of a post

HASHTAG, TITLE, NAME, EXPRESSION = _("Hashtag"), _("Title"), _("Name"), _("Expression")

Spans = tuple[tuple[int, int], ...]

_HASHTAG = re.compile(r"(?<![a-z0-9&])#(?!\d+\b)(\w{2,40})")
_BRACKETED = re.compile(r"[『「【]([^『』「」【】]{2,40})[』」】]")
_NOT_ON_TV = re.compile("アニメ|映画|劇場版|漫画|マンガ|ゲーム|ガチャ|プレイ")


@dataclass(frozen=True)
class Suggestion:
    phrase: Phrase  # unsaved
    found_as: str
    authors: int
    usual: float  # posts a day before
    condition: str
    examples: list[MatchedPost]
    leads_hit: list[MatchedPost]


@dataclass(frozen=True, slots=True)
class _NoisePost:
    sample: Sample
    author: tuple[str, str] | int  # its author, or the post itself if it names none
    reason: str


@dataclass(frozen=True, slots=True)
class _Surge:
    phrase: Phrase
    found_as: str
    posts: list[_NoisePost]
    usual: float


def suggest_phrases() -> list[Suggestion]:
    """The strongest first. None is listed already, was turned down before, or would never match."""
    surges = _surges()
    phrase_preview = PhrasePreview([surge.phrase for surge in surges])
    suggestions = []
    for surge in surges:
        hits = [
            (post, MatchedPost(post.sample, spans))
            for post in surge.posts
            if (spans := _spans(phrase_preview.lexicon, surge.phrase, post.sample.text))
        ]
        if (authors := len({post.author for post, _example in hits})) >= MIN_AUTHORS:
            suggestions.append(
                Suggestion(
                    surge.phrase,
                    surge.found_as,
                    authors,
                    surge.usual,
                    phrase_preview.condition(surge.phrase),
                    [example for _post, example in hits],
                    phrase_preview.leads_hit(surge.phrase),
                )
            )
    suggestions.sort(key=lambda each: (-each.authors / (1 + each.usual), each.phrase.text))
    return suggestions[:MAX_SUGGESTIONS]


def _surges() -> list[_Surge]:
    start = timezone.now() - WINDOW
    marked = Annotation.objects.settled().order_by("-id")
    marked = marked.filter(reason__in=[Reason.FICTION, Reason.FIGURATIVE], post__deleted_at=None)
    incident_words = PhrasePreview([]).lexicon

    posts_with = defaultdict(list)
    spellings: dict[str, tuple[str, Promise]] = {}
    columns = ("post", "post__text", "post__network", "post__author", "reason")
    recent = marked.filter(created_at__gte=start).values_list(*columns)[:SAMPLE_SIZE]
    for id, text, network, author, reason in recent:
        post = _NoisePost(Sample(id, text), (network, author) if author else id, reason)
        opening = text[:READ_LENGTH]
        incidents = tuple(incident_words.incident_spans(searchable(opening).text))
        for folded, spelling in _candidates(opening, reason, incidents).items():
            posts_with[folded].append(post)
            spellings.setdefault(folded, spelling)
    common = [folded for folded, posts in posts_with.items() if len(posts) >= MIN_AUTHORS]
    fresh = set(common) - known_phrases(common)

    before = marked.filter(created_at__range=(start - BASELINE, start)).order_by("-created_at")
    earlier = list(before.values_list("post__text", "id")[:SAMPLE_SIZE]) if fresh else []
    # A young desk, or a sample that was cut short, covers less than the whole baseline.
    since = Annotation.objects.get(pk=earlier[-1][1]).created_at if earlier else start
    days = max((start - since) / WINDOW, 1)
    texts = [searchable(text[:READ_LENGTH]).text for text, _id in earlier]
    counts = Counter(folded for text in texts for folded in fresh if folded in text)

    surges = []
    for folded in sorted(fresh):
        posts, usual = posts_with[folded], counts[folded] / days
        if len(posts) >= MIN_SURGE * usual:
            text, found_as = spellings[folded]
            phrase = Phrase(kind=_list_for(found_as, posts).value, text=text, folded=folded)
            surges.append(_Surge(phrase, str(found_as), posts, usual))
    return surges


@lru_cache(SAMPLE_SIZE)  # the page is opened again after every choice made on it
def _candidates(text: str, reason: str, incidents: Spans) -> dict[str, tuple[str, Promise]]:
    """By its folded form, each possible phrase as it was written, and what it looks like."""
    post = searchable(text)
    tokens = tokenise(post.text)
    spans = [(match.span(1), HASHTAG) for match in _HASHTAG.finditer(post.text)]
    spans += [(match.span(1), TITLE) for match in _BRACKETED.finditer(post.text)]
    spans += [(span, NAME) for span in _names(tokens)]
    if reason == Reason.FIGURATIVE:
        spans += [(span, EXPRESSION) for span in _expressions(tokens, incidents)]
    found: dict[str, tuple[str, Promise]] = {}
    for (start, end), found_as in spans:
        if end - start > 1 and (start, end) not in incidents:
            written = text[slice(*post.source_span(start, end))]
            found.setdefault(post.text[start:end], (written, found_as))
    return found


def _names(tokens: list[Morpheme]) -> Iterator[tuple[int, int]]:
    """Runs of proper nouns and of words unknown to the dictionary. Place names are left out."""

    def is_name(token: Morpheme) -> bool:
        is_coined = not token.known and token.surface.isalpha() and len(token.surface) > 2
        return is_coined or ("固有名詞" in token.pos and "地名" not in token.pos)

    for named, group in groupby(tokens, is_name):
        if named:
            run = list(group)
            yield run[0].start, run[-1].end


def _expressions(tokens: list[Morpheme], incidents: Spans) -> Iterator[tuple[int, int]]:
    """An incident word with the noun that makes it a figure of speech: 腹筋崩壊, 食欲が爆発."""
    starting = {token.start: index for index, token in enumerate(tokens)}
    for start, end in incidents:
        index = starting.get(start, 0) - 1
        if index > 0 and tokens[index].pos[0] == "助詞":
            index -= 1
        if index >= 0 and tokens[index].pos[:2] == ("名詞", "普通名詞"):
            yield tokens[index].start, end


def _list_for(found_as: Promise, posts: list[_NoisePost]) -> PhraseKind:
    if found_as is EXPRESSION:
        return PhraseKind.IDIOM
    not_on_tv = sum(bool(_NOT_ON_TV.search(post.sample.text)) for post in posts)
    return PhraseKind.VIRTUAL if 3 * not_on_tv >= len(posts) else PhraseKind.TV


def _spans(lexicon: Lexicon, phrase: Phrase, text: str) -> Spans:
    found = lexicon.find_phrases(text)
    return tuple((at.start, at.end) for at in found if searchable(at.text).text == phrase.folded)
