"""What a team lead should know before adding phrases: when they count, and which leads they hit."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from classifier.labels import Verdict
from classifier.signals.lexicon import Lexicon
from classifier.signals.titles import Evidence
from classifier.text.normalise import searchable
from newsroom.rules.models import INCIDENT_WORD, Phrase
from newsroom.rules.rulebook import lexicon_of
from newsroom.rules.samples import Example, settled_verdicts

CONDITIONS = {
    Evidence.NONE: _("Always"),
    Evidence.CONTEXT: _("Only in brackets, as a hashtag or near words about watching"),
    Evidence.NAMED_AS_WORK: _("Only when named as a work, as in 『…』 or 映画「…」"),
    Evidence.NEVER: _("Never: it is too ordinary a word"),
}


class PhraseTrial:
    """Some phrases, saved or not, matched as a worker would match them."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._phrases = [phrase for phrase in phrases if phrase.kind != INCIDENT_WORD]
        incident_words = Phrase.objects.filter(kind=INCIDENT_WORD).values_list("kind", "text")
        self.lexicon: Lexicon = lexicon_of(
            [*incident_words, *((phrase.kind, phrase.text) for phrase in self._phrases)]
        )

    def condition(self, phrase: Phrase) -> str:
        """When the phrase counts, in words."""
        if phrase.kind in (INCIDENT_WORD, "idiom"):
            return str(CONDITIONS[Evidence.NONE])
        return str(CONDITIONS[self.lexicon.evidence_needed(phrase.text)])

    def leads_hit(self, phrase: Phrase) -> list[Example]:
        """The confirmed leads that the phrase marks as unreal. An incident word marks none."""
        return self._leads_hit.get((phrase.kind, phrase.folded), [])

    @cached_property
    def _leads_hit(self) -> dict[tuple[str, str], list[Example]]:
        hits = defaultdict(list)
        for lead in settled_verdicts([Verdict.LEAD]) if self._phrases else ():
            spans = defaultdict(list)
            for span in self.lexicon.find_phrases(lead.text):
                spans[span.kind.value, searchable(span.text).text].append((span.start, span.end))
            for key, found in spans.items():
                hits[key].append(Example(lead, tuple(found)))
        return hits
