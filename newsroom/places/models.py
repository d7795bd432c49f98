"""The stored municipality and station files."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class FileKind(models.TextChoices):
    MUNICIPALITIES = "municipalities", _("Municipalities")
    STATIONS = "stations", _("Stations")


class PlaceFile(models.Model):
    """The rows of a loaded file, kept here so that workers on every host get them."""

    kind = models.CharField(max_length=16, choices=FileKind, unique=True)
    sites = models.JSONField()  # `Site` each, as a list
    count = models.PositiveIntegerField()
    origin = models.TextField()  # its address, or the name under which it was uploaded
    loaded_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.get_kind_display()
