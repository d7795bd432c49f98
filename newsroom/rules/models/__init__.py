from newsroom.rules.models.change import Change, ChangeAction, RuleKind
from newsroom.rules.models.mute import Mute
from newsroom.rules.models.phrase import INCIDENT_WORD, LISTS, DeclinedPhrase, Phrase
from newsroom.rules.models.query import Query, QueryMatch
from newsroom.rules.models.rule import Revision, current_revision

__all__ = [
    "INCIDENT_WORD",
    "LISTS",
    "Change",
    "ChangeAction",
    "DeclinedPhrase",
    "Mute",
    "Phrase",
    "Query",
    "QueryMatch",
    "Revision",
    "RuleKind",
    "current_revision",
]
