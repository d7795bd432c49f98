from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.db.encrypted import EncryptedField
from newsroom.incidents.models import Incident, Note
from newsroom.jobs.models import Leased
from newsroom.posts.choices import CATEGORIES, DAMAGES, HARMS, IMPORTANCES
from newsroom.posts.erasing import posts_erased
from newsroom.posts.models import Post
from newsroom.rules.models import validate_query
from newsroom.web.starter_names import shown_name

MAX_DESTINATIONS = 20
MAX_RULES = 100
MAX_ESCALATION_MINUTES = 120


class DestinationKind(models.TextChoices):
    BROWSER = "browser", _("Browser")
    SLACK = "slack", "Slack"
    TEAMS = "teams", "Teams"
    EMAIL = "email", _("E-mail")
    WEBHOOK = "webhook", _("Webhook")


def languages() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)


class Destination(Leased):
    """Where alerts go. Never register it with the admin, or serialise it: its address is a secret.

    A migration makes the one of kind `BROWSER`, which stands for every open page.
    """

    kind = models.CharField(max_length=16, choices=DestinationKind)
    name = models.CharField(_("name"), max_length=100, unique=True)
    address = EncryptedField(_("address"), max_length=2_000)
    language = models.CharField(_("language"), max_length=8, choices=languages, default="ja")
    origin = models.CharField(_("this desk’s address"), max_length=200, blank=True)
    hears_outages = models.BooleanField(
        _("also say when a source or worker goes quiet"), default=True
    )
    gets_stories = models.BooleanField(_("gets the stories that editors send"), default=True)
    escalate_after = models.PositiveSmallIntegerField(
        _("gets urgent alerts that nobody has acknowledged after (minutes)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_ESCALATION_MINUTES)],
    )
    # The pause after the last attempt, which is longer if the service asked for that.
    busy_since = models.DateTimeField(default=timezone.now)
    busy_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"], condition=Q(kind="browser"), name="one_browser"
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display() if self.is_browser else self.name

    @property
    def is_browser(self) -> bool:
        return self.kind == DestinationKind.BROWSER


class OutageSubject(models.TextChoices):
    SOURCE = "source"
    PART = "part"
    QUEUE = "queue"


class Outage(models.Model):
    """A time during which a source or a process was silent, or a queue was stalled."""

    subject = models.CharField(max_length=16, choices=OutageSubject)
    name = models.CharField(max_length=100)
    host = models.CharField(max_length=255, blank=True)  # if the part runs on others too
    since = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "name", "host"],
                condition=Q(ended_at__isnull=True),
                name="outage_told_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} since {self.since:%Y-%m-%d %H:%M}"


class Reach(models.TextChoices):
    OURS = "ours", _("Our prefectures")
    CHOSEN = "chosen", _("These prefectures")
    ANYWHERE = "anywhere", _("Anywhere")


class AlertRule(models.Model):
    """Which incidents are worth an alert, and where it goes. See `policy.Conditions`."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    enabled = models.BooleanField(_("enabled"), default=True)
    min_importance = models.CharField(
        _("lowest grade"), max_length=16, choices=IMPORTANCES, blank=True
    )
    harms = models.JSONField(default=list, blank=True)  # any of these, if there are some
    damages = models.JSONField(default=list, blank=True)  # likewise
    categories = models.JSONField(default=list, blank=True)  # none means all
    reach = models.CharField(_("area"), max_length=16, choices=Reach, default=Reach.OURS)
    prefectures = models.JSONField(default=list, blank=True)  # for `Reach.CHOSEN`
    unplaced = models.BooleanField(_("also when the place is unknown"), default=False)
    query = models.TextField(_("query"), blank=True, validators=[validate_query])
    min_score = models.PositiveSmallIntegerField(
        _("lowest score"), default=0, validators=[MaxValueValidator(100)]
    )
    min_witnesses = models.PositiveSmallIntegerField(
        _("fewest witnesses"), default=2, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    any_life_at_risk = models.BooleanField(
        _("a life at risk alerts whatever its grade, score and witnesses"), default=True
    )
    destinations = models.ManyToManyField(Destination, "rules", verbose_name=_("send to"))

    class Meta:
        ordering = ["id"]
        verbose_name = _("alert rule")

    def __str__(self) -> str:
        return shown_name(self.name)

    @property
    def category_names(self) -> list[str]:
        return [str(CATEGORIES[category]) for category in self.categories]

    @property
    def harm_and_damage_names(self) -> list[str]:
        return [str((HARMS | DAMAGES)[tag]) for tag in (*self.harms, *self.damages)]


class Emergency(models.Model):
    """The subject of an urgent alert. One person acknowledges it, for everyone."""

    key = models.CharField(max_length=200, unique=True)  # names its post or its notice
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    acknowledged_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.key


class DeliveryKind(models.TextChoices):
    SINGLE = "single"
    DIGEST = "digest"
    TEST = "test"
    QUIET = "quiet"
    RECOVERED = "recovered"
    NOTICE = "notice"
    STORY = "story"
    ESCALATION = "escalation"


WORDED_ONCE = (DeliveryKind.NOTICE, DeliveryKind.STORY)  # the rest, afresh for each attempt


class DeliveryState(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("delivery", "Waiting")
    SENT = "sent", pgettext_lazy("delivery", "Sent")
    FAILED = "failed", pgettext_lazy("delivery", "Failed")
    WITHDRAWN = "withdrawn", pgettext_lazy("delivery", "Withdrawn")


class DeliveryProblem(models.TextChoices):
    """Stored instead of the error's own text, which may quote the address."""

    UNREACHABLE = "unreachable", _("The service could not be reached.")
    TIMEOUT = "timeout", _("The service did not answer in time.")
    CERTIFICATE = "certificate", _("No trusted, encrypted connection could be made.")
    ADDRESS = "address", _("The service does not accept this address. It may have been revoked.")
    RATE = "rate", _("The service asked for fewer messages.")
    REFUSED = "refused", _("The service refused the message.")
    MAIL = "mail", _("The mail server could not be reached, or refused the login or the message.")
    INTERNAL = "internal", _("Something went wrong inside Hinomi. The server’s log has the cause.")


class Delivery(models.Model):
    """One message to one destination."""

    destination = models.ForeignKey(Destination, models.CASCADE, "deliveries", db_index=False)
    form = models.CharField(max_length=16, choices=DeliveryKind, default=DeliveryKind.SINGLE)
    urgent = models.BooleanField(default=False)
    emergency = models.ForeignKey(Emergency, models.SET_NULL, "deliveries", null=True, blank=True)
    notice_key = models.CharField(max_length=190, blank=True, db_index=True)
    # The line in a story's log that says who sent it.
    sending = models.ForeignKey(Note, models.CASCADE, "deliveries", null=True, blank=True)
    outage = models.ForeignKey(Outage, models.CASCADE, "deliveries", null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=16, choices=DeliveryState, default=DeliveryState.WAITING)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.CharField(max_length=16, choices=DeliveryProblem, blank=True)
    http_status = models.PositiveSmallIntegerField(null=True, blank=True)

    # For the log: see `history`.
    wordings = models.JSONField(default=dict, blank=True)  # of the last attempt, by language
    failures = models.JSONField(default=list, blank=True)  # a `Failure` for each cause
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["destination", "created_at"], name="delivery_recent"),
            models.Index(fields=["due_at"], condition=Q(state="waiting"), name="delivery_due"),
            models.Index(fields=["created_at"], condition=~Q(problem=""), name="delivery_troubled"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"


class RedactionQuerySet(models.QuerySet["Redaction"]):
    def apply(self) -> None:
        """Call it in a transaction."""
        deliveries = Delivery.objects.filter(id__in=self.values("delivery"))
        for delivery in deliveries.select_for_update(no_key=True).order_by("id"):
            for each in self.filter(delivery=delivery):
                delivery.wordings[each.language]["lines"][each.line] = each.replacement
            delivery.save(update_fields=["wordings"])
        self.delete()


class Redaction(models.Model):
    """A line of a stored message that was made from a post, and what replaces it on deletion."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, "redactions")
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    language = models.CharField(max_length=8)
    line = models.PositiveSmallIntegerField()  # 0 is the title
    replacement = models.TextField()

    objects = RedactionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Line {self.line} of delivery {self.delivery_id}"


class AlertReason(models.TextChoices):
    NEW = "new", _("New incident")
    GROWN = "grown", _("Growing fast")
    LIFE = "life", _("Life at risk")
    POSSIBLE_COPY = "possible_copy", _("Life at risk (possible copy)")
    FOLLOW_UP = "follow_up", _("Follow-up")


PLEA_REASONS = (AlertReason.LIFE, AlertReason.POSSIBLE_COPY)


class Alert(models.Model):
    """About an incident or a plea, for one destination. Without a delivery, it is held."""

    destination = models.ForeignKey(Destination, models.CASCADE, "alerts", db_index=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="alerts")
    rule = models.ForeignKey(AlertRule, models.SET_NULL, null=True, blank=True, related_name="+")
    delivery = models.ForeignKey(Delivery, models.CASCADE, "alerts", null=True, blank=True)
    reason = models.CharField(max_length=16, choices=AlertReason)
    created_at = models.DateTimeField(default=timezone.now)

    # The incident at the time of the alert.
    post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    witnesses = models.PositiveIntegerField()
    life_at_risk = models.BooleanField()
    last_report = models.BigIntegerField(db_column="last_account")  # the newest one's id

    class Meta:
        indexes = [models.Index(fields=["destination", "created_at"], name="alert_recent")]

    def __str__(self) -> str:
        return f"Incident {self.incident_id} to destination {self.destination_id}"

    @property
    def is_plea(self) -> bool:
        return self.reason in PLEA_REASONS


@receiver(posts_erased)
def _unlink_erased_posts(post_ids: list[int], **_: Any) -> None:
    Alert.objects.filter(post__in=post_ids).update(post=None)
    Redaction.objects.filter(post__in=post_ids).apply()
