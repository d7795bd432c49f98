"""The active model together with the desk's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from classifier.judgement import Judgement
from classifier.labels import Stance, Verdict
from classifier.priority import RELAY_SURENESS
from classifier.signals.circumstances import Circumstances, circumstances_of
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Point
from newsroom.places.gazetteer import current_gazetteer
from newsroom.rules.models import current_revision
from newsroom.rules.rulebook import Rulebook, load_rulebook
from newsroom.versions.active import ActiveModel, active_model

if TYPE_CHECKING:
    from classifier.scorer import Scorer


@dataclass(frozen=True, slots=True)
class Finding:
    judgement: Judgement
    matches: dict[int, tuple[tuple[int, int], ...]]  # query id: the spans of its words
    circumstances: Circumstances

    def as_relay(self) -> "Finding":
        """For a feed's item, which is no eyewitness however it is worded. Noise stays noise."""
        judged = self.judgement
        if not (judged.lead or judged.verdict == Verdict.LEAD):
            return self
        priority = judged.priority * RELAY_SURENESS
        relay = replace(judged, lead=False, verdict=Verdict.RELAY, priority=priority)
        speaker = replace(self.circumstances.speaker, stance=Stance.SECOND_HAND, life_at_risk=False)
        return Finding(relay, self.matches, replace(self.circumstances, speaker=speaker))


@dataclass(frozen=True)
class Judge:
    model_name: str
    scorer: "Scorer"
    rulebook: Rulebook
    gazetteer: Gazetteer

    def judge(
        self,
        texts: Sequence[str],
        geotags: Sequence[Point | None] = (),
        times: Sequence[datetime | None] = (),
        *,
        explain: bool = False,
    ) -> list[Finding]:
        """`times` says when each was posted, for the phrases that have expired since."""
        matches = [self.rulebook.queries.match(text) for text in texts]
        lexicons = list(map(self.rulebook.lexicon_for, texts, times or [None] * len(texts)))
        by_index: dict[int, Judgement] = {}
        for lexicon in set(lexicons):
            indexes = [index for index, each in enumerate(lexicons) if each is lexicon]
            scored = self.scorer.score(
                [texts[index] for index in indexes],
                lexicon,
                explain=explain,
                in_full={position for position, index in enumerate(indexes) if matches[index]},
            )
            by_index |= zip(indexes, scored, strict=True)
        judgements = [by_index[index] for index in range(len(texts))]
        circumstances = [
            circumstances_of(text, judgement, self.gazetteer, geotag, explain=explain)
            for text, judgement, geotag in zip(
                texts, judgements, geotags or [None] * len(texts), strict=True
            )
        ]
        return list(map(Finding, judgements, matches, circumstances))


def current_judge() -> Judge:
    """Reloads only what has changed since the last call. For workers: it imports PyTorch."""
    model = active_model()
    rulebook = rulebook_at(current_revision())
    return Judge(model.name, scorer_of(model), rulebook, current_gazetteer())


@lru_cache(maxsize=1)
def scorer_of(model: ActiveModel) -> "Scorer":
    return model.load()


@lru_cache(maxsize=1)
def load_scorer(folder: Path) -> "Scorer":
    # The web process imports this module too, and must stay free of PyTorch.
    from classifier.scorer import Scorer

    return Scorer.load(folder, settings.HINOMI_PARSER)


@lru_cache(maxsize=1)
def rulebook_at(revision: int) -> Rulebook:
    return load_rulebook()
