"""The one way to change the rules: each change is validated, recorded and applied to recent posts.

`user` is None where the desk acts by itself. A refusal is a `ValidationError`, and changes nothing.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.text.normalise import searchable
from newsroom.accounts.models import User
from newsroom.db.bulk import in_values
from newsroom.rules.edits import AnyRule, RuleEdit, State, edits_from, model_of, rule_from, state_of
from newsroom.rules.matches import matched_posts, restore_matches
from newsroom.rules.models import (
    Change,
    ChangeAction,
    DeclinedPhrase,
    Mute,
    Phrase,
    Query,
    QueryMatch,
    Revision,
    RuleKind,
)
from newsroom.rules.watching import marks_changed

SAMPLE_SIZE = 8
IDS_PER_STATEMENT = 10_000  # SQLite takes 32,766 parameters


@transaction.atomic
def save_rule(rule: AnyRule, user: User | None, *, seen: State | None = None) -> Change | None:
    """Add a rule, or save the fields set on one. None if nothing differs.

    `seen` is the `state_of` the rule that the user began from, so that no colleague is overwritten.
    """
    lock_rules(user)
    subject = _subject_of(rule)
    before = None
    if rule.pk:
        if not (stored := model_of(subject).objects.filter(pk=rule.pk).first()):
            raise ValidationError(_("Someone has removed this meanwhile."))
        before = state_of(stored)
        if seen not in (None, before):
            raise ValidationError(
                _("Someone has changed this meanwhile. Open it again to see how.")
            )
    rule.full_clean()
    if state_of(rule) == before:
        return None
    check_expiry(rule)
    rule.save()
    return record(subject, [RuleEdit(before, state_of(rule))], user)


@transaction.atomic
def remove_rules(rules: Sequence[AnyRule], user: User | None) -> Change | None:
    """Remove rules of one kind. None if they are gone already."""
    lock_rules(user)
    if not rules:
        return None
    subject = _subject_of(rules[0])
    stored = model_of(subject).objects.in_bulk([rule.pk for rule in rules])
    matches = matched_posts(stored.values())
    return record(subject, _delete(subject, list(stored.values())), user, removed_matches=matches)


@transaction.atomic
def revert_change(change: Change, user: User | None) -> Change:
    """Restore the state before a change. Rules that have been edited since are left as they are."""
    lock_rules(user)
    if Change.objects.filter(reverts=change).exists():
        raise ValidationError(_("This change has been reverted already."))
    subject = change.subject
    edits = edits_from(subject, change.edits)
    stored = model_of(subject).objects.in_bulk([edit.latest["id"] for edit in edits])
    current = {id: state_of(rule) for id, rule in stored.items()}
    intact = [edit for edit in edits if current.get(edit.latest["id"]) == edit.after]
    no_expiry = {"expires_at": None} if change.action == ChangeAction.EXPIRED else {}

    added = [stored[edit.latest["id"]] for edit in intact if not edit.before]
    matches = matched_posts(added)
    undone = _delete(subject, added)
    undone += _restore(change, [edit.latest | no_expiry for edit in intact if not edit.after])
    for before, after in intact:
        if before and after:
            with suppress(IntegrityError), transaction.atomic():  # its old name may be taken
                rule_from(subject, before).save(update_fields=_written_fields(subject))
                undone.append(RuleEdit(after, before))
    if not (reverting := record(subject, undone, user, reverts=change, removed_matches=matches)):
        raise ValidationError(_("A later change stands in the way. Revert that one first."))
    return reverting


def remove_expired() -> None:
    for model in (Phrase, Mute):
        expired = model.objects.filter(expires_at__lte=timezone.now())
        if expired.exists():  # nearly always false, and needs no write lock
            with transaction.atomic():
                lock_rules(None)
                subject = model.__name__.lower()
                record(subject, _delete(subject, list(expired)), None, expiry=True)


def lock_rules(user: User | None) -> None:
    """Check the role, and keep other changes waiting until this transaction ends."""
    if user and not user.is_team_lead:
        raise PermissionDenied
    Revision.objects.select_for_update().first()


def check_expiry(rule: AnyRule) -> None:
    if isinstance(rule, Phrase | Mute) and rule.expires_at and rule.expires_at <= timezone.now():
        raise ValidationError({"expires_at": _("That time has passed.")})


def record(
    subject: str,
    edits: Sequence[RuleEdit],
    user: User | None,
    *,
    reverts: Change | None = None,
    expiry: bool = False,
    removed_matches: dict[str, list[int]] | None = None,
) -> Change | None:
    """Record edits that have just been made, and have the workers apply them."""
    if not edits:
        return None
    before, after = edits[0]
    action = (
        ChangeAction.CHANGED
        if before and after
        else ChangeAction.ADDED
        if after
        else ChangeAction.REMOVED
    )
    if subject == RuleKind.PHRASE and not expiry:
        _update_declined(edits, reverts)
    if subject == RuleKind.ACCOUNT:
        handles = {state["author"].lower() for edit in edits for state in edit if state}
        marks_changed.send(Change, handles=handles)
    return Change.objects.create(
        user=user,
        subject=subject,
        action=ChangeAction.EXPIRED if expiry else action,
        edits=edits,
        sample=edits[:SAMPLE_SIZE],
        count=len(edits),
        removed_matches=removed_matches or {},
        reverts=reverts,
        pending=subject in (RuleKind.QUERY, RuleKind.PHRASE),
    )


def decline(texts: Sequence[str]) -> None:
    """Keep these out of suggestions and of `refresh_titles` from now on."""
    DeclinedPhrase.objects.bulk_create(
        (DeclinedPhrase(folded=searchable(text).text) for text in texts), ignore_conflicts=True
    )


def _update_declined(edits: Sequence[RuleEdit], reverts: Change | None) -> None:
    """A text that is removed or reworded is declined, until someone lists it again."""
    # To undo a person's addition is to mend a slip, which says nothing against the phrase.
    if not (reverts and reverts.user_id and not reverts.reverts_id):
        decline([edit.before["text"] for edit in edits if edit.before])
    listed = [searchable(edit.after["text"]).text for edit in edits if edit.after]
    DeclinedPhrase.objects.filter(in_values("folded", listed)).delete()


def _subject_of(rule: AnyRule) -> str:
    return str(rule._meta.model_name)


def _written_fields(subject: str) -> list[str]:
    fields = model_of(subject)._meta.fields
    return [field.name for field in fields if field.name not in ("id", "created_at")]


def _delete(subject: str, rules: Sequence[Any]) -> list[RuleEdit]:
    if subject == RuleKind.QUERY:
        for query in rules:
            _refuse_if_in_use(query)
    for start in range(0, len(rules), IDS_PER_STATEMENT):
        ids = [rule.pk for rule in rules[start : start + IDS_PER_STATEMENT]]
        model_of(subject).objects.filter(pk__in=ids).delete()
    return [RuleEdit(state_of(rule), None) for rule in rules]


def _refuse_if_in_use(query: Query) -> None:
    """A revert could not bring back the alert rules or columns that would go with the query."""
    for relation in query._meta.get_fields(include_hidden=True):
        if not isinstance(relation, ManyToOneRel) or relation.related_model is QueryMatch:
            continue
        referrer: Any = relation.related_model
        if referrer._base_manager.filter(**{relation.field.name: query}).exists():
            users = (referrer._meta.auto_created or referrer)._meta.verbose_name_plural
            message = _("“%(name)s” is used by %(users)s. Switch it off instead.")
            raise ValidationError(message % {"name": query, "users": users})


def _restore(removal: Change, states: Sequence[State]) -> list[RuleEdit]:
    """Rules return under their old ids, unless their name or text has been added again since."""
    if not states:
        return []
    subject = removal.subject
    rules = model_of(subject).objects
    recreated = [rule_from(subject, state) for state in states]
    if subject == RuleKind.PHRASE:
        rules.bulk_create(recreated, ignore_conflicts=True)
    else:  # one by one, since saving a mute sends the signal that regroups its posts
        for rule in recreated:
            with suppress(IntegrityError), transaction.atomic():
                rule.save(force_insert=True)
                if subject == RuleKind.QUERY:
                    restore_matches(removal, rule.pk)
    restored = rules.in_bulk([state["id"] for state in states])
    return [RuleEdit(None, state) for state in states if state["id"] in restored]
