"""What the pages call a run's stages and results."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.training.retraining.outcome import Objection
from classifier.training.retraining.stages import Stage
from newsroom.training.models import Run

STAGES = {
    "": _("Gathering verdicts and posts"),
    Stage.SIFTING: _("Choosing negatives from the stream"),
    Stage.READING: _("Reading the posts"),
    Stage.PRETRAINING: _("Pre-training on the stream"),
    Stage.GATE: _("Training the gate"),
    Stage.UNREALITY: _("Training the unreality network"),
    Stage.ATTENTION: _("Training the attention network"),
    Stage.COMPARING: _("Comparing with the active model"),
}
OBJECTIONS = {
    Objection.TOO_FEW: _("There are too few verdicts to tell which model is better."),
    Objection.CHANCE: _("Its scores follow the held-out verdicts no better than chance."),
    Objection.WORSE_ON_DESK: _("It does worse on the desk's held-out verdicts."),
    Objection.WORSE_ON_STARTER: _("It does worse on the held-out part of the starter corpus."),
    Objection.FLOOD: _("It flags more than twice as much of the stream."),
}


def stage_name(stage: str) -> str:
    """The papers' presets name their own stages."""
    name, _space, number = stage.rpartition(" ")
    if number.isdecimal() and name in STAGES:
        return f"{STAGES[name]} ({number})"
    return str(STAGES.get(stage, stage))


def result_of(run: Run) -> str:
    if run.failure:
        return gettext(run.failure)
    if not (comparison := run.comparison):
        return ""
    if comparison.objections:
        return " ".join(str(OBJECTIONS[objection]) for objection in comparison.objections)
    if run.promoted:
        return gettext("No worse than the model before it, so the schedule promoted it.")
    return gettext("No worse than the model that it started from.")
