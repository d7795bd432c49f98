from django.utils.translation import gettext_lazy as _

from newsroom.versions.models import Activation


class Threshold(Activation):
    """Gives the threshold's page its line in the admin."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("threshold")
