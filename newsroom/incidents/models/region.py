from django.db import models

from classifier.signals.places.areas import prefectures_in


class Region(models.Model):
    """One row: the prefectures that a regional desk covers."""

    area = models.BigIntegerField(default=0)  # a bit each; 0 for a national desk

    def __str__(self) -> str:
        return "、".join(prefectures_in(self.area))
