"""Finding, among the posts that are already grouped, the one that a new post copies."""

from collections.abc import Sequence

from newsroom.db.bulk import in_values, insert_new
from newsroom.incidents.matching.copies import COPIED_WITHIN, Originals
from newsroom.incidents.models import Fingerprint, Report
from newsroom.incidents.post_facts import PostFacts, read_post_facts


def find_originals(arrivals: Sequence[PostFacts]) -> dict[int, int]:
    """Maps each copy to its original, and stores the fingerprints of the other posts."""
    if not arrivals:
        return {}
    Fingerprint.objects.filter(in_values("post", [new.post.pk for new in arrivals])).delete()
    originals = _stored_fingerprints(arrivals)
    candidates = {id for new in arrivals for id in originals.suspects(new.wording, new.at)}
    grouped = Report.objects.filter(in_values("post", candidates)).values_list("post", flat=True)
    known = read_post_facts(list(grouped))

    copied, prints = {}, []
    for new in arrivals:
        tried = (known[id] for id in originals.suspects(new.wording, new.at) if id in known)
        if original := next((old for old in tried if new.wording.copies(old.wording)), None):
            copied[new.post.pk] = original.post.pk
            continue
        known[new.post.pk] = new
        for value in new.wording.prints:
            originals.add(value, new.post.pk, new.at)
            prints.append({"post": new.post.pk, "value": value, "at": new.at})
    insert_new(Fingerprint, prints)
    return copied


def _stored_fingerprints(arrivals: Sequence[PostFacts]) -> Originals:
    times = [arrival.at for arrival in arrivals]
    rows = Fingerprint.objects.filter(
        in_values("value", {value for arrival in arrivals for value in arrival.wording.prints}),
        at__range=(min(times) - COPIED_WITHIN, max(times) + COPIED_WITHIN),
    )
    originals = Originals()
    for row in rows.order_by("value", "at").values_list("value", "post", "at"):
        originals.add(*row)
    return originals
