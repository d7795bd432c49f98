"""What editors do with the footage that is offered on an incident."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.incidents.counting import snapshot
from newsroom.incidents.editing import apply, locked, refresh
from newsroom.incidents.models import Event, Incident, Offer, Report
from newsroom.incidents.next_posts import later_posts
from newsroom.incidents.post_facts import read_post_facts
from newsroom.incidents.queue import request_grouping
from newsroom.incidents.tally import Standing
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Post
from newsroom.rules.muting import without_muted


def offers_on(incident: Incident) -> list[Offer]:
    """Those still to be decided, oldest first, with those of the incidents merged into it."""
    waiting = _offers_of(incident).filter(declined=False, post__report=None)
    offers = {offer.post_id: offer for offer in waiting.select_related("post").order_by("id")}
    shown = without_muted(Post.objects.filter(id__in=list(offers))).values_list("id", flat=True)
    return [offers[id] for id in sorted(shown)]


@transaction.atomic
def accept_offer(incident: Incident, editor: User, post_id: int) -> None:
    """Its author becomes a witness. That is no verdict, so the model learns nothing from it."""
    incident = locked(incident)
    if report := Report.objects.filter(post=post_id).first():
        if report.incident_id == incident.pk:
            return
        raise ValidationError(_("That post is in incident #%(id)s.") % {"id": report.incident_id})
    if not (lock_stored([post_id]) and _offers_of(incident).filter(post=post_id).exists()):
        raise ValidationError(_("That post is no longer offered."))
    facts, before = read_post_facts([post_id])[post_id], snapshot([post_id])
    Report.objects.create(
        post_id=post_id,
        incident=incident,
        fixed=True,
        original_post_id=post_id,
        **facts.columns() | {"claim": Standing.WITNESS, "standing": Standing.WITNESS},
    )
    Offer.objects.filter(post=post_id).delete()
    apply(incident, editor, Event.MERGED, _("Offered footage"))
    refresh([incident], before)
    request_grouping(later_posts([facts.post]))


@transaction.atomic
def decline_offer(incident: Incident, post_id: int) -> None:
    _offers_of(locked(incident)).filter(post=post_id).update(declined=True)


def _offers_of(incident: Incident) -> QuerySet[Offer]:
    merged = Incident.objects.filter(Q(id=incident.pk) | Q(merged_into=incident))
    return Offer.objects.filter(incident__in=merged.values("id"))
