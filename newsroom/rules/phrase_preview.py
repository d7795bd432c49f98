"""Previews phrases before they are added: when each counts, and which leads it matches."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from classifier.judgement import PhraseKind
from classifier.labels import Verdict
from classifier.signals.lexicon import Lexicon
from classifier.signals.titles import Evidence
from classifier.text.normalise import searchable
from classifier.text.spelling import spelling
from newsroom.rules.models import INCIDENT_WORD, Phrase
from newsroom.rules.rulebook import build_lexicon
from newsroom.rules.samples import MatchedPost, Sample, settled_verdicts

Hits = dict[tuple[str, str], list[MatchedPost]]  # by a phrase's list and `spelling`

CONDITIONS = {
    Evidence.NONE: _("Always"),
    Evidence.CONTEXT: _("Only in brackets, as a hashtag or near words about watching"),
    Evidence.NAMED_AS_WORK: _("Only when named as a work, as in 『…』 or 映画「…」"),
    Evidence.NEVER: _("Never: it is too ordinary a word"),
}


class PhrasePreview:
    """Some phrases, saved or not, matched as a worker would match them."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._phrases = [phrase for phrase in phrases if phrase.kind != INCIDENT_WORD]
        listed = [*Phrase.objects.filter(kind=INCIDENT_WORD), *self._phrases]
        self.lexicon = build_lexicon((phrase.kind, phrase.text, phrase.always) for phrase in listed)

    def condition(self, phrase: Phrase) -> str:
        """When the phrase counts, in words."""
        if phrase.always or phrase.kind in (INCIDENT_WORD, PhraseKind.IDIOM):
            return str(CONDITIONS[Evidence.NONE])
        return str(CONDITIONS[self.lexicon.evidence_needed(phrase.text)])

    def leads_hit(self, phrase: Phrase) -> list[MatchedPost]:
        """The confirmed leads that the phrase marks as unreal. An incident word marks none."""
        return self._leads_hit.get((phrase.kind, spelling(phrase.folded)), [])

    @cached_property
    def _leads_hit(self) -> Hits:
        leads = settled_verdicts([Verdict.LEAD]) if self._phrases else []
        # A longer phrase hides those inside it, which would hit the lead if it were left out.
        nested = _hits(self.lexicon, leads, nested=True)
        affected = {hit.sample for examples in nested.values() for hit in examples}
        return nested | _hits(self.lexicon, [lead for lead in leads if lead in affected])


def _hits(lexicon: Lexicon, posts: Sequence[Sample], *, nested: bool = False) -> Hits:
    hits = defaultdict(list)
    for post in posts:
        spans = defaultdict(list)
        for span in lexicon.find_phrases(post.text, nested=nested):
            spans[span.kind.value, spelling(searchable(span.text).text)].append(
                (span.start, span.end)
            )
        for key, found in spans.items():
            hits[key].append(MatchedPost(post, tuple(found)))
    return hits
