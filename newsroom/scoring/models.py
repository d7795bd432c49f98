from django.db import models

from newsroom.jobs.models import QueueItem


class JudgeRequest(QueueItem):
    """Texts that someone is waiting to see judged. The row lasts as long as the wait."""

    texts = models.TextField()  # a JSON list
    expires_at = models.DateTimeField()
    findings = models.TextField(blank=True)  # a JSON list, once answered
    failure = models.TextField(blank=True)

    class Meta:
        db_table = "scoring_question"

    def __str__(self) -> str:
        return f"Request {self.pk}"
