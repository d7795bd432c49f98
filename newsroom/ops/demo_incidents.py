"""What the demo needs beyond its posts to show incidents: a copied plea, a hoax, a colleague."""

from django.db import transaction

from newsroom.accounts.models import User
from newsroom.incidents import editing
from newsroom.incidents.models import Incident, Note, Permission, Status
from newsroom.incidents.verifying import record_contact, verify

COLLEAGUE = "day_shift"
_PLEA = "助けてください。{}です。家が土砂に埋まって母が下敷きになり動けません。救助をお願いします"
_ADDRESSES = (
    "広島市安佐南区八木3丁目",
    "呉市天応1-2",
    "岩国市周東町4-5",
    "松江市西川津町6",
    "倉敷市真備町7-8",
)
PLEA, *_COPIES = map(_PLEA.format, _ADDRESSES)
RUMOURS = [
    *_COPIES,
    "千秋公園でクマに人が襲われたってのはデマです。目撃だけでけが人はいないそう #秋田",
]


@transaction.atomic
def work_the_earlier_shift() -> None:
    """Once, as soon as there is an incident with pictures and several witnesses."""
    ready = Incident.objects.open().filter(with_pictures__gt=0, witnesses__gt=1)
    if Note.objects.exists() or not (incident := ready.order_by("-witnesses").first()):
        return
    colleague = User.objects.get_or_create(username=COLLEAGUE)[0]
    editing.set_status(incident, colleague, Status.CHECKING)
    editing.assign(incident, colleague, colleague)
    editing.add_note(incident, colleague, "（デモ）関係機関に照会中。写真は1枚だけ使用許諾あり。")
    post = incident.reports.filter(pictures=True).earliest("at").post
    record_contact(post, colleague)
    verify(
        post,
        colleague,
        state="verified",
        note="（デモ）本人と通話し、撮影場所を確認",
        permission=Permission.GRANTED,
        credit="視聴者提供",
    )
