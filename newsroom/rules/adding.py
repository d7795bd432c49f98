"""Adding many phrases or watched accounts as one change."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.rules.changes import check_expiry, lock_rules, record
from newsroom.rules.edits import RuleEdit, state_of
from newsroom.rules.models import Change, DeclinedPhrase, Phrase, RuleKind, WatchedAccount

MAX_PHRASES = 300_000  # in one change
MAX_LOOKED_UP = 1_000  # up to this many, looking up each phrase is faster than reading the lists


@dataclass
class AddOutcome:
    new: list[Phrase] = field(default_factory=list)
    listed: list[Phrase] = field(default_factory=list)  # already, or earlier in the same batch
    refused: list[tuple[Phrase, str]] = field(default_factory=list)  # with the cause
    change: Change | None = None  # once they are added


def check_count(count: int) -> None:
    if count > MAX_PHRASES:
        raise ValidationError(_("Add at most %s phrases at a time.") % f"{MAX_PHRASES:,}")


def check_phrases(phrases: Sequence[Phrase]) -> AddOutcome:
    """What adding these unsaved phrases would do."""
    check_count(len(phrases))
    outcome, valid = AddOutcome(), []
    for phrase in phrases:
        phrase.text = phrase.text.strip()
        try:
            phrase.clean_fields()
            phrase.clean()
            check_expiry(phrase)
            valid.append(phrase)
        except ValidationError as error:
            outcome.refused.append((phrase, " ".join(error.messages)))

    stored = Phrase.objects.values_list("kind", "folded")
    if len(valid) <= MAX_LOOKED_UP:
        stored = stored.filter(folded__in=[phrase.folded for phrase in valid])
    known = set(stored)
    for phrase in valid:
        key = (phrase.kind, phrase.folded)
        (outcome.listed if key in known else outcome.new).append(phrase)
        known.add(key)
    return outcome


def add_phrases(phrases: Sequence[Phrase], user: User | None) -> AddOutcome:
    """Add those that are valid and new, and say what became of the rest."""
    outcome = check_phrases(phrases)  # slow for a long list, so done before verdicts have to wait
    with transaction.atomic():
        lock_rules(user)
        if outcome.new:  # even an empty write makes every worker reload its rules
            last = Phrase.objects.order_by("id").values_list("id", flat=True).last() or 0
            Phrase.objects.bulk_create(outcome.new, ignore_conflicts=True)
            outcome.new = list(Phrase.objects.filter(id__gt=last).order_by("id"))
            edits = [RuleEdit(None, state_of(phrase)) for phrase in outcome.new]
            outcome.change = record(RuleKind.PHRASE, edits, user)
    return outcome


@transaction.atomic
def add_unless_listed(phrase: Phrase, user: User) -> Phrase | None:
    """Add a phrase that has been checked. If any list has its text, return that one instead."""
    lock_rules(user)
    if not (listed := Phrase.objects.filter(folded=phrase.folded).first()):
        add_phrases([phrase], user)
    return listed


def known_phrases(candidates: Sequence[str] | None = None) -> set[str]:
    """The folded texts that are on any list, or that a team lead removed or turned down."""
    only = {} if candidates is None else {"folded__in": candidates}
    listed = Phrase.objects.filter(**only).values_list("folded", flat=True)
    return {*listed, *DeclinedPhrase.objects.filter(**only).values_list("folded", flat=True)}


@transaction.atomic
def add_accounts(accounts: Sequence[WatchedAccount], user: User | None) -> Change | None:
    """Add accounts that have been cleaned. One that is listed takes the new mark, and any name."""
    lock_rules(user)
    listed = {(each.author.lower(), each.network): each for each in WatchedAccount.objects.all()}
    new, changed = [], []
    for key, account in {(each.author.lower(), each.network): each for each in accounts}.items():
        if not (stored := listed.get(key)):
            new.append(account)
            continue
        before = state_of(stored)
        stored.mark, stored.name = account.mark, account.name or stored.name
        if state_of(stored) != before:
            stored.save()
            changed.append(RuleEdit(before, state_of(stored)))
    added = [RuleEdit(None, state_of(each)) for each in WatchedAccount.objects.bulk_create(new)]
    return record(RuleKind.ACCOUNT, added + changed, user)
