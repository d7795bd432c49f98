"""Display names of incident subjects and report standings."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from newsroom.incidents.tally import Standing

SUBJECTS = {
    "fire": _("Fire"),
    "crash": _("Road accident"),
    "rail": _("Rail disruption"),
    "crime": _("Crime"),
    "flood": _("Flooding"),
    "landslide": _("Landslide"),
    "storm": _("Storm damage"),
    "snow": _("Snow"),
    "quake": _("Earthquake"),
    "eruption": _("Eruption"),
    "blackout": _("Power cut"),
    "water": _("Water failure"),
    "gas": _("Gas failure"),
    "network": _("Network failure"),
    "animal": _("Dangerous animal"),
    "collapse": _("Collapse"),
    "rescue": _("Rescue"),
    "aircraft": _("Air accident"),
    "ship": _("Accident at sea"),
    "crowd": _("Crowd crush"),
    "chemical": _("Chemical leak"),
}
DISASTERS = {"quake": _("Major earthquake"), "weather": _("Weather disaster")}
STANDINGS = {
    Standing.WITNESS.value: _("Witness"),
    Standing.REPEAT.value: _("Same author again"),
    Standing.COPY.value: pgettext_lazy("a copied post", "Copy"),
    Standing.PARROT.value: _("Only repeats the post it answers"),
    Standing.RELAY.value: pgettext_lazy("verdict", "Relay"),
    Standing.NEWS.value: _("News relay"),
    Standing.OFFICIAL.value: _("Official relay"),
    Standing.DENIAL.value: _("Denies or doubts it"),
    Standing.FALSE.value: pgettext_lazy("verification", "False"),
    Standing.WITHDRAWN.value: _("Withdrawn"),
}
